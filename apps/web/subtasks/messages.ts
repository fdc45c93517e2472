import type { SubtaskStatus } from '#machines/vocabulary';
import { defineMessages } from '../i18n/i18n.ts';

const en = {
  subtasks: 'Subtasks',
  subtasksOf: 'Subtasks of {{title}}',
  toggle: 'Subtasks {{integratedCount}}/{{count}}',
  progress_one: '{{integratedCount}} of {{count}} subtask integrated',
  progress_other: '{{integratedCount}} of {{count}} subtasks integrated',
  view: { board: 'Board', terminals: 'Terminals' },
  hide: "Show the Task's own terminals",
  statusLabel: 'Subtask status',
  status: {
    queued: 'Queued',
    working: 'Working',
    reported: 'In review',
    integrating: 'Integrating',
    rejected: 'Rejected',
    integrated: 'Integrated',
    cancelled: 'Cancelled',
  } satisfies Record<SubtaskStatus, string>,
  undone: 'Undone',
  baseline: 'its starting tree',
  needsUser: 'Needs you',
  integrateAgain: 'Integrate again',
  repair: {
    action: 'Send another round',
    description: 'Its executor gets your instruction and the cause of the rejection, and works on the merged tree.',
    instruction: 'Instruction',
  },
  cancel: 'Cancel subtask',
  showRounds: 'Show its rounds and their diffs',
  noTerminals: 'No subtask is running',
  openParent: 'Open the parent Task',
};

export type Texts = typeof en;
export const useMessages = defineMessages('subtasks', en);
