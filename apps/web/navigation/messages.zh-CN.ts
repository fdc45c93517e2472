import type { Translation } from '../i18n/i18n.ts';
import type { Texts } from './messages.ts';

export const zhCN: Translation<Texts> = {
  sidebar: '项目和任务',
  hideSidebar: '隐藏任务列表',
  search: '搜索任务',
  found: '匹配的任务',
  nothingFound: '没有任务同时包含这些词。',
  tasksOf: '{{name}} 的任务',
  newTaskIn: '在 {{name}} 中新建任务',
  closeAllIn: '关闭 {{name}} 的全部任务',
  unavailable: '不可用',
  addProject: '添加项目',
  commands: '命令',
  settings: '设置',
};
