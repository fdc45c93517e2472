import { defineMessages } from '../i18n/i18n.ts';

const en = {
  matches: 'In rounds and messages',
  indexing: 'Older Tasks are still being indexed ({{remainingCount}} left), so results may be missing.',
  round: 'Round {{number}}',
  kind: {
    title: 'Title',
    message: 'Message',
    instruction: 'Instruction',
    question: 'Question',
    answer: 'Answer',
    report: 'Report',
    verdict: 'Verdict',
    result: 'Result',
    path: 'Changed file',
  },
};

export type SearchMessages = typeof en;
export const useMessages = defineMessages('search', en);
