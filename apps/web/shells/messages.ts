import { defineMessages } from '../i18n/i18n.ts';

const en = {
  shells: 'Shells',
  resize: 'Resize the shells',
  shell: 'Shell {{number}}',
  newShell: 'New shell',
  closeShell: 'Close {{label}}',
  hide: 'Hide the shells',
  search: 'Search in the shell',
  run: 'Run',
  start: 'Start',
  stop: 'Stop',
  startRun: 'Start the run command',
  stopRun: 'Stop the run command',
  openLink: 'Open {{address}}',
  notStarted: 'The run command has not been started',
  noCommand: 'This Project has no run command',
  noCommandText: 'It starts your app, such as a dev server, in this Task’s folder and on its own port.',
  setCommand: 'Set the run command',
  state: {
    launching: 'Starting',
    running: 'Running',
    stopping: 'Stopping',
    ended: 'Stopped',
    failed: 'Could not be started',
  },
  exitCode: 'Exited with code {{code}}',
};

export type Texts = typeof en;
export const useMessages = defineMessages('shells', en);
