import { defineMessages } from '../i18n/i18n.ts';

const en = {
  try: 'Try the demo',
  about: 'Scripted agents in a sample repository. It needs no account, and touches none of your files.',
  importTitle: 'Import from coordinate-agents',
  importText:
    'Its Default Tasks in {{name}} become closed Tasks here, ready to reopen. Its own files stay as they are.',
  importAction: 'Import',
  outcome: 'Imported: {{imported}}. Skipped: {{skipped}}.',
  commandsText:
    "The repository's .agent-bus/config.json has these agent commands. If you save them, Tandem runs them in every Project.",
  replaces: 'In place of: {{command}}',
  saveCommands: 'Save these commands',
  commandsSaved: 'The commands are saved. You can change them in Settings.',
  done: 'Done',
};

export type Texts = typeof en;
export const useMessages = defineMessages('onboarding', en);
