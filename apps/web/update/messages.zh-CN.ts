import type { Translation } from '../i18n/i18n.ts';
import type { Texts } from './messages.ts';

export const zhCN: Translation<Texts> = {
  behind_other: '落后 {{base}} {{count}} 个提交',
  conflictCount_other: '{{count}} 个文件冲突',
  merging: '合并进行中',
  resolved: '提交即可完成',
  update: '更新',
  showConflicts: '冲突',
  title: '从 {{base}} 更新',
  text: '把 {{base}} 的新提交合并到此分支。未提交的改动仍保持未提交。',
  done: '此分支已包含 {{base}} 的所有提交。',
  wouldConflict: '这些文件会与 {{base}} 冲突。',
  unresolved: '这些文件仍有冲突。请在编辑器中解决，或交给智能体。',
  resolve: '请智能体解决',
  resolveText: '合并将保持进行中，规划者会收到解决冲突的请求。审查该轮之后，请点击“提交”。',
  asked: '已请规划者解决冲突。',
};
