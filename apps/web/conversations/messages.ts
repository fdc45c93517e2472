import { defineMessages } from '../i18n/i18n.ts';

const en = {
  title: 'Earlier Conversations',
  loading: 'Looking for earlier Conversations…',
  empty: 'No Conversation was recorded in this repository.',
  untitled: 'Untitled',
  heldBy: 'In the Task “{{title}}”',
};

export type Texts = typeof en;
export const useMessages = defineMessages('conversations', en);
