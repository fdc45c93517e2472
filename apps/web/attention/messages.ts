import { defineMessages } from '../i18n/i18n.ts';

const en = {
  mark: {
    needsUser: 'Needs you',
    waiting: 'Your turn',
    finished: 'Finished',
    APPROVED: 'Approved',
    FAILED: 'Round failed',
  },
  outcome: {
    waiting: 'It is your turn. {{text}}',
    finished: 'Finished: {{text}}',
  },
};

export type Texts = typeof en;
export const useMessages = defineMessages('attention', en);
