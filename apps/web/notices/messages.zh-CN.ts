import type { Translation } from '../i18n/i18n.ts';
import type { Texts } from './messages.ts';

export const zhCN: Translation<Texts> = {
  lostTerminals_other: '{{count}} 个打开的任务失去了终端，对话均已保存。',
  stalled: '磁盘已满，任务的状态可能不是最新的。释放一些空间后，它们会自动更新。',
  aboutTask: '“{{title}}”：{{text}}',
  reopenAll: '全部重新打开',
  orphans_other: '有 {{count}} 个不属于任何任务的终端仍在运行。',
  look: '查看',
  orphansTitle: '不属于任何任务的终端',
  orphansText: 'Tandem 不会自行接管或结束它们。在你决定之前，所在文件夹中的任务无法重新打开。',
  orphanAt: '进程 {{pid}}，位于 {{folder}}',
  blankScreen: '（屏幕是空的。）',
  end: '结束它',
  leave: '让它继续运行',
  lookAgain: '刷新',
  noOrphans: '每个终端都属于某个任务。',
  hide: '隐藏此提示',
};
