import { defineMessages } from '../i18n/i18n.ts';

const en = {
  title: 'Reopen this Task',
  noneSaved: 'This Task has no saved Conversation. Choose one or paste its UUID, or start with fresh terminals.',
  notResumed: '{{planner}} was not resumed',
  stillSaved: 'The Task keeps its Conversation, and nothing was opened in its place.',
  seeTerminal: 'Its terminal shows what it said last.',
  uuid: 'Conversation UUID',
  whereToFind: '{{planner}} prints it when it exits, and shows it under /status.',
  resume: 'Resume Conversation',
  startFresh: 'Start fresh',
  newTask: 'New task instead',
};

export type Texts = typeof en;
export const useMessages = defineMessages('recovery', en);
