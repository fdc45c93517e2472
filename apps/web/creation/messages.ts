import { defineMessages } from '../i18n/i18n.ts';

const en = {
  title: 'New task',
  start: 'Start',
  mode: 'Mode',
  modes: {
    default: 'One agent plans, and an executor implements.',
    custom: 'Any two commands, with no roles or rounds.',
  },
  project: 'Project',
  taskTitle: 'Title',
  optional: 'Optional',
  request: 'First request',
  requestExample: 'What should the pair do? You can also type it into the planner later.',
  command: 'Command of terminal {{number}}',
  yourShell: 'Your shell',
  customPrompt: 'Custom Prompt',
  customPromptHint: 'Nothing is sent to a terminal until you confirm that it is ready.',
  prompt: { shared: 'For both terminals', terminal1: 'Then, for terminal 1', terminal2: 'Then, for terminal 2' },
  worktree: 'Work in a new Git worktree',
  worktreeHint: 'The Task gets its own folder and branch, and your checkout stays as it is.',
  folderInUse: 'Another Task is open in this folder. Without a worktree, both change the same files.',
  worktreeExcluded: 'An existing Conversation goes on in its own folder.',
  existing: 'Go on with an existing Conversation',
  uuid: 'Conversation UUID',
  uuidHint: 'Choose one above, or paste the UUID of any Conversation of this repository.',
  options: 'Model, effort and working directory',
  planner: { model: "Planner's model", effort: "Planner's effort" },
  executor: { model: "Executor's model", effort: "Executor's effort" },
  agentDefault: 'As set in {{agent}}',
  noOption: 'No option in {{agent}}',
  subdirectory: 'Working directory',
  subdirectoryHint: "Relative to the repository's root, which is the default. Diffs cover the whole repository.",
  subdirectoryOfConversation: 'An existing Conversation goes on in its own directory.',
};

export type Texts = typeof en;
export const useMessages = defineMessages('creation', en);
