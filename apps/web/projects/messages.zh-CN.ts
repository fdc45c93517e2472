import type { Translation } from '../i18n/i18n.ts';
import type { Texts } from './messages.ts';

export const zhCN: Translation<Texts> = {
  add: '添加项目',
  addAction: '添加项目',
  path: '文件夹',
  pathHint: 'Tandem 所在机器上，Git 仓库中的任意文件夹。',
  folders: '文件夹列表',
  parent: '上一级',
  noFolders: '这里没有匹配的文件夹。',
  unreadableFolder: '此文件夹不存在或无法读取。',
  tooManyFolders: '只列出了前面的文件夹。其他的请输入完整路径。',

  views: '项目视图',
  tab: { tasks: '任务', archived: '已归档', settings: '设置' },
  actionsOf: '{{name}} 的操作',
  newTask: '新建任务',
  firstTask: '开始一个任务',
  archivedTasks: '已归档的任务',
  projectSettings: '项目设置',
  import: '从 coordinate-agents 导入',
  noTasks: '还没有任务',
  noTasksText: '一个任务会打开两个终端：规划者在一个里规划和审查，执行者在另一个里实现。',
  noArchived: '没有已归档的任务',
  noArchivedText: '归档的任务会离开列表，但保留所有记录。',
  notFound: '找不到项目',
  notFoundText: '它可能已被移除。重新添加文件夹后，它的任务会回来。',
  unavailable: '不可用',
  vanished: '文件夹 {{path}} 不见了。它的任务都还在，文件夹恢复后即可重新打开。',

  closeAll: '全部关闭',
  closeAllTitle: '关闭 {{name}} 中所有打开的任务？',
  closeAllText: '它们的终端及其启动的进程都会结束。文件、轮次和对话会保留。',
  remove: '移除项目',
  removeTitle: '从列表中移除 {{name}}？',
  removeText: '不会删除任何东西。重新添加文件夹后，它的任务会回来。',

  defaultPrompt: '自定义提示词',
  defaultPromptText: '此项目中新建的自定义终端任务默认使用这些文字。',
  savePrompt: '保存提示词',
  promptSaved: '自定义提示词已保存。',
};
