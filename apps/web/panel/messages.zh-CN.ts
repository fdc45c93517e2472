import type { Translation } from '../i18n/i18n.ts';
import type { Texts } from './messages.ts';

export const zhCN: Translation<Texts> = {
  panel: '详情',
  tab: { rounds: '轮次', changes: '变更', timeline: '时间线', inspector: '检查器' },
  maximise: '让此面板占满页面',
  restore: '重新显示终端',
  hide: '隐藏此面板',
};
