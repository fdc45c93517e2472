import { defineMessages } from '../i18n/i18n.ts';

const en = {
  planner: 'Planner',
  executor: 'Executor',
  removed: 'removed from Settings',
  automatic: 'The first that is installed',
  sandboxed: 'sandboxed',
  notSandboxed: 'no sandbox',
  notInstalled: 'not installed',
  inSandbox: '{{agent}} runs its commands in a sandbox.',
  outsideSandbox: '{{agent}} runs its commands without a sandbox, with your permissions.',
  plannerMissing: '{{agent}} plans and reviews, and its command “{{command}}” was not found. Install it:',
  alternativePlanner: 'Or install {{agent}}, which can plan too:',
  copyCommand: 'Copy the command',
  lookAgain: 'Look again',
  setCommand: 'Set another command',
};

export type Texts = typeof en;
export const useMessages = defineMessages('agents', en);
