import type { Translation } from '../i18n/i18n.ts';
import type { UsageMessages } from './messages.ts';

export const zhCN: Translation<UsageMessages> = {
  title: '用量',
  tokens: '{{tokens}} token',
  summary: '输入 {{inputTokens}}（缓存 {{cachedInputTokens}}），输出 {{outputTokens}}，请求 {{requestCount}} 次',
  inputTokens: '输入',
  cachedInputTokens: '缓存',
  outputTokens: '输出',
  requestCount: '请求数',
  total: '合计',
  notReported: '未报告',
  explanation: 'Token 数由各智能体的 CLI 报告。输入包含缓存部分。',
  ofTask: '此任务的用量',
  ofRound: '本轮用量',
  showAll: '所有任务的用量',
  period: '时间范围',
  days_other: '最近 {{count}} 天',
  agent: '智能体',
  project: '项目',
  task: '任务',
  tokensTitle: 'Token',
  none: '这段时间内没有智能体报告用量。',
  truncated: '共 {{taskCount}} 个任务，仅列出用量最大的 {{shownCount}} 个。',
  quota: {
    title: '配额',
    text: '各账号的配额周期，以其 CLI 最近一次报告为准。',
    none: '还没有智能体报告配额。',
    used: '已用 {{percent}}%',
    resets: '{{time}} 重置',
    reported: '报告于 {{time}}',
  },
};
