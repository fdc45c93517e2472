import type { Translation } from '../i18n/i18n.ts';
import type { Texts } from './messages.ts';

export const zhCN: Translation<Texts> = {
  title: '以前的对话',
  loading: '正在查找以前的对话…',
  empty: '此仓库中没有记录过对话。',
  untitled: '无标题',
  heldBy: '属于任务“{{title}}”',
};
