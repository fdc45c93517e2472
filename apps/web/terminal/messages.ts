import { defineMessages } from '../i18n/i18n.ts';

const en = {
  reconnecting: 'Reconnecting. Keys are not sent meanwhile.',
  otherSize: 'Sized for another window.',
  fit: 'Fit',
  ended: 'Ended. This is its last screen.',
  gone: 'This terminal has ended, and its screen is no longer kept.',
  find: 'Find in terminal',
  previous: 'Previous match',
  next: 'Next match',
  closeSearch: 'Close search',
  noMatch: 'No match',
  matches: '{{index}} of {{total}}',
  manyMatches: '{{total}}+',
  openLink: '{{key}}+click to open {{address}}',
  pasteTooLarge: 'Nothing was pasted: a paste can have up to {{limit}} MiB.',
  onlyImages: 'Only images can be handed to a terminal. For another file, type its path.',
};

export type Texts = typeof en;
export const useMessages = defineMessages('terminal', en);
