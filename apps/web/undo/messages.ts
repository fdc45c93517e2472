import { defineMessages } from '../i18n/i18n.ts';

const en = {
  undone: 'Undone',
  undo: {
    action: 'Undo',
    title: 'Undo round {{number}}',
    text: "Reverses this round's changes in the working tree. Later edits, commits and the index stay, and Redo takes it back.",
    done: 'Round {{number}} is undone.',
    subtaskTitle: 'Undo the integration of {{subtask}}',
    subtaskDone: 'The integration of {{subtask}} is undone.',
  },
  redo: {
    action: 'Redo',
    title: 'Redo round {{number}}',
    text: 'Brings back what Undo took. Later edits, commits and the index stay.',
    done: 'Round {{number}} is redone.',
    subtaskTitle: 'Redo the integration of {{subtask}}',
    subtaskDone: 'The integration of {{subtask}} is redone.',
  },
  status: { added: 'create', modified: 'modify', deleted: 'delete', renamed: 'rename' },
  keepsEdits: 'later edits stay',
  more: 'and {{count}} more',
  noFiles: 'No file would change.',
  conflicts: 'Later edits collide in these files. Undo the later rounds first, or take those edits back.',
  notKept: "Tandem has not kept the exact content of these files, so it can't restore the round.",
};

export type Texts = typeof en;
export const useMessages = defineMessages('undo', en);
