import type { Translation } from '../i18n/i18n.ts';
import type { Texts } from './messages.ts';

export const zhCN: Translation<Texts> = {
  mark: { needsUser: '需要你', waiting: '轮到你了', finished: '已完成', APPROVED: '已通过', FAILED: '本轮失败' },
  outcome: {
    waiting: '轮到你了。{{text}}',
    finished: '已完成：{{text}}',
  },
};
