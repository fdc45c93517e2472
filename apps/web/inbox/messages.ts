import { defineMessages } from '../i18n/i18n.ts';

const en = {
  section: {
    needsUser: 'Needs you',
    working: 'Working',
    finished: 'Finished',
    idle: 'Idle',
    closed: 'Finished and closed',
    unreachable: 'Unreachable',
  },
  nothingNeedsUser: 'Nothing needs you.',
  nothingReachableNeedsUser: 'Nothing needs you on the machines that can be reached.',
  empty: 'No Task is open',
  emptyText: 'Give a Task a goal. It shows up here while it works, when it needs you, and when it has finished.',
  offline: 'These rows may be out of date. What you write is kept until Tandem is reachable again.',

  plannerSays: '{{planner}}:',
  noRequest: '{{planner}} has no request yet.',
  terminalsRunning: 'Its terminals are running.',
  lastContact: '{{machine}} is unreachable. Last contact:',
  files_one: '{{count}} file',
  files_other: '{{count}} files',

  open: 'Open',
  reply: 'Reply',
  editDraft: 'Edit draft',
  send: 'Send',
  later: 'Later',
  keys: { move: 'Move', open: 'Open', act: "Run the row's action", reply: 'Reply' },
};

export type Texts = typeof en;
export const useMessages = defineMessages('inbox', en);
