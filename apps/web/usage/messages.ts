import { defineMessages } from '../i18n/i18n.ts';

const en = {
  title: 'Usage',
  tokens: '{{tokens}} tokens',
  summary: 'Input {{inputTokens}} ({{cachedInputTokens}} cached), output {{outputTokens}}, requests {{requestCount}}',
  inputTokens: 'Input',
  cachedInputTokens: 'Cached',
  outputTokens: 'Output',
  requestCount: 'Requests',
  total: 'Total',
  notReported: 'Not reported',
  explanation: "The figures are those that each agent's CLI reports. Input includes cached.",
  ofTask: 'Usage of this Task',
  ofRound: 'Usage of this round',
  showAll: 'Usage of all Tasks',
  period: 'Period',
  days_one: 'Last 24 hours',
  days_other: 'Last {{count}} days',
  agent: 'Agent',
  project: 'Project',
  task: 'Task',
  tokensTitle: 'Tokens',
  none: 'No agent has reported any usage in this period.',
  truncated: 'Only the {{shownCount}} largest of {{taskCount}} Tasks are listed.',
  quota: {
    title: 'Quota',
    text: "Each account's windows, as its CLI last reported them.",
    none: 'No agent has reported a quota window.',
    used: '{{percent}}% used',
    resets: 'resets {{time}}',
    reported: 'Reported {{time}}',
  },
};

export type UsageMessages = typeof en;
export const useMessages = defineMessages('usage', en);
