import { defineMessages } from '../i18n/i18n.ts';

const en = {
  sidebar: 'Projects and Tasks',
  hideSidebar: 'Hide the list of Tasks',
  search: 'Search Tasks',
  found: 'Matching Tasks',
  nothingFound: 'No Task has all of those words.',
  tasksOf: 'Tasks of {{name}}',
  newTaskIn: 'New task in {{name}}',
  closeAllIn: 'Close all in {{name}}',
  unavailable: 'Unavailable',
  addProject: 'Add a Project',
  commands: 'Commands',
  settings: 'Settings',
};

export type Texts = typeof en;
export const useMessages = defineMessages('navigation', en);
