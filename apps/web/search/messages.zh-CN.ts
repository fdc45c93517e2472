import type { Translation } from '../i18n/i18n.ts';
import type { SearchMessages } from './messages.ts';

export const zhCN: Translation<SearchMessages> = {
  matches: '轮次和消息中',
  indexing: '正在为较早的任务建立索引（还剩 {{remainingCount}} 个），结果可能不完整。',
  round: '第 {{number}} 轮',
  kind: {
    title: '标题',
    message: '消息',
    instruction: '指令',
    question: '提问',
    answer: '回答',
    report: '报告',
    verdict: '评审结论',
    result: '结果',
    path: '改动的文件',
  },
};
