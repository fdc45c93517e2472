import { defineMessages } from '../i18n/i18n.ts';

const en = {
  panel: 'Details',
  tab: { rounds: 'Rounds', changes: 'Changes', timeline: 'Timeline', inspector: 'Inspector' },
  maximise: 'Fill the page with this panel',
  restore: 'Show the terminals again',
  hide: 'Hide this panel',
};

export type Texts = typeof en;
export const useMessages = defineMessages('panel', en);
