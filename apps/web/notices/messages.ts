import { defineMessages } from '../i18n/i18n.ts';

const en = {
  lostTerminals_one: 'An open Task has lost its terminals. Its Conversation is saved.',
  lostTerminals_other: '{{count}} open Tasks have lost their terminals. Their Conversations are saved.',
  stalled: 'The disk is full, so Tasks may be shown out of date. Free some space, and they catch up by themselves.',
  aboutTask: '“{{title}}”: {{text}}',
  reopenAll: 'Reopen all',
  orphans_one: 'A terminal that no Task explains is still running.',
  orphans_other: '{{count}} terminals that no Task explains are still running.',
  look: 'Take a look',
  orphansTitle: 'Terminals without a Task',
  orphansText: 'Tandem neither adopts nor ends them by itself. Each blocks Reopen in its folder until you decide.',
  orphanAt: 'Process {{pid}} in {{folder}}',
  blankScreen: '(The screen is blank.)',
  end: 'End it',
  leave: 'Leave it running',
  lookAgain: 'Look again',
  noOrphans: 'Every terminal belongs to a Task.',
  hide: 'Hide this notice',
};

export type Texts = typeof en;
export const useMessages = defineMessages('notices', en);
