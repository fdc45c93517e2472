import type { Translation } from '../i18n/i18n.ts';
import type { Texts } from './messages.ts';

export const zhCN: Translation<Texts> = {
  title: '新建任务',
  start: '开始',
  mode: '模式',
  modes: { default: '规划者负责规划和审查，执行者负责实现。', custom: '任意两条命令，没有角色和轮次。' },
  project: '项目',
  taskTitle: '标题',
  optional: '可选',
  request: '第一个请求',
  requestExample: '想让它们做什么？也可以稍后直接在规划者的终端里输入。',
  command: '终端 {{number}} 的命令',
  yourShell: '你的 shell',
  customPrompt: '自定义提示词',
  customPromptHint: '在你确认终端就绪之前，不会发送任何内容。',
  prompt: { shared: '两个终端共用', terminal1: '再发给终端 1', terminal2: '再发给终端 2' },
  worktree: '在新的 Git 工作树中进行',
  worktreeHint: '任务拥有独立的文件夹和分支，你的检出保持不变。',
  folderInUse: '此文件夹中已有打开的任务。不使用工作树的话，两者会修改同一批文件。',
  worktreeExcluded: '已有的对话只能在它原来的文件夹中继续。',
  existing: '继续一个已有的对话',
  uuid: '对话 UUID',
  uuidHint: '须是规划者在此项目文件夹中开始的对话。',
};
