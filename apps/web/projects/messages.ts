import { defineMessages } from '../i18n/i18n.ts';

const en = {
  add: 'Add a Project',
  addAction: 'Add Project',
  path: 'Folder',
  machine: 'Machine',
  localMachine: 'This machine',
  pathHint: 'Any folder in a Git repository, on the machine where its Tasks will run.',
  initialize: 'Run git init in this folder',
  initializeHint: 'It creates an empty repository, and commits nothing.',
  folders: 'Folders',
  parent: 'Parent folder',
  noFolders: 'No folder here matches.',
  unreadableFolder: "This folder does not exist, or can't be read.",
  tooManyFolders: 'Only the first folders are listed. Type the whole path to reach another.',

  views: 'Views of the Project',
  tab: { tasks: 'Tasks', archived: 'Archived', settings: 'Settings' },
  actionsOf: 'Actions for {{name}}',
  newTask: 'New task',
  firstTask: 'Start a Task',
  archivedTasks: 'Archived Tasks',
  projectSettings: 'Project settings',
  import: 'Import from coordinate-agents',
  noTasks: 'No Tasks yet',
  noTasksText:
    'A Task opens two terminals: the planner plans and reviews in one, and an executor implements in the other.',
  noArchived: 'Nothing is archived',
  noArchivedText: 'An archived Task leaves the list and keeps all its records.',
  notFound: 'Project not found',
  notFoundText: 'It may have been removed. Its Tasks come back when you add its folder again.',
  unavailable: 'Unavailable',
  vanished: 'The folder {{path}} is gone. Its Tasks are kept, and can be reopened when it is back or relocated.',
  relocate: 'Relocate…',
  relocateTitle: 'Where is {{name}} now?',
  relocateText:
    'Its Tasks, worktrees, diffs and Conversations follow the repository. Tasks that still run at the old path are closed, ready to reopen.',
  relocateHint: 'The repository that was at {{path}}.',
  relocateAction: 'Relocate',
  relocated: 'The Project is now at {{path}}.',
  unlinkedWorktrees: 'The repository has no record of these worktrees, whose files are unchanged: {{paths}}',

  closeAll: 'Close all',
  closeAllTitle: 'Close every open Task of {{name}}?',
  closeAllText: 'Their terminals and whatever those started are ended. Files, rounds and Conversations are kept.',
  remove: 'Remove Project',
  removeTitle: 'Remove {{name}} from the list?',
  removeText: 'Nothing is deleted. Its Tasks come back when you add the folder again.',

  defaultPrompt: 'Custom Prompt',
  defaultPromptText: 'New Custom Terminals Tasks in this Project start with these texts.',
  savePrompt: 'Save the prompt',
  promptSaved: 'The Custom Prompt is saved.',
};

export type Texts = typeof en;
export const useMessages = defineMessages('projects', en);
