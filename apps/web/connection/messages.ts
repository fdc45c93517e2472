import { defineMessages } from '../i18n/i18n.ts';

const en = {
  signedOut: 'Open Tandem with its link',
  needsLink: 'Run this command in a terminal, and open the link that it prints. This browser is remembered after that.',
  unreachable: 'Tandem is not answering',
  startIt: 'Start it with this command. The page connects by itself.',
  reconnecting: 'The server is out of reach. Reconnecting…',
  copyCommand: 'Copy the command',
};

export type Texts = typeof en;
export const useMessages = defineMessages('connection', en);
