import type { Machine } from '#protocol/machine';
import { defineMessages } from '../i18n/i18n.ts';

const en = {
  title: 'Machines',
  text: 'Run Tasks on any Linux or macOS machine that you can ssh to. They appear here beside your local ones.',
  connected: 'Connected',
  adding: 'Being added',
  lastContact: 'Last contact:',
  reconnect: 'Reconnect now',
  check: 'Check',
  checkTitle: 'What {{name}} has',
  unreachableTitle: '{{name}} is unreachable',
  unreachableText:
    'Its agents may still be working. Nothing is sent or queued meanwhile, and Tandem reconnects by itself.',

  add: 'Add a machine',
  addText: 'Tandem copies itself there over ssh and starts. The machine needs only Node.js 26, Git and the agents.',
  addAction: 'Add',
  addedTitle: '{{name}} is connected',
  name: 'Name',
  nameHint: 'Shown after its Projects, as in shop@big.',
  destination: 'SSH destination',
  destinationHint: 'A host or alias that ssh logs in to without a prompt.',
  sshConfig: 'SSH config file',
  sshConfigHint: 'Optional. Without it, ssh reads your usual config.',
  progress: 'Progress',
  done: 'Done',
  step: {
    connecting: 'Connecting with ssh',
    probing: 'Looking for Node.js and Git',
    copying: 'Copying Tandem',
    starting: 'Starting its server',
    checking: 'Looking for agents',
  } satisfies Record<NonNullable<Machine['step']>, string>,
  addProject: 'Add a Project there',

  remove: 'Remove',
  removeMachine: 'Remove {{name}}',
  removeTitle: 'Remove {{name}}?',
  removeText: 'Its server and its Tasks keep running there. They leave this page, and come back if you add it again.',
  removed_one: 'Removed {{name}}. Its {{count}} open Task keeps running there.',
  removed_other: 'Removed {{name}}. Its {{count}} open Tasks keep running there.',
  removedIdle: 'Removed {{name}}. Its server keeps running there.',
};

export type Texts = typeof en;
export const useMessages = defineMessages('remotes', en);
