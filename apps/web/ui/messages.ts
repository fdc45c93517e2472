import { defineMessages } from '../i18n/i18n.ts';

const en = {
  dismiss: 'Dismiss',
  cancel: 'Cancel',
  save: 'Save',
  saved: 'Saved',
  retry: 'Try again',
  loading: 'Loading',
  notLoaded: 'This could not be loaded',
  showMore: 'Show more',
  showLess: 'Show less',
  copied: 'Copied',
  notCopied: 'The browser did not allow copying. Select the text, and copy it by hand.',
  openTask: 'Open “{{title}}”',
  justNow: 'just now',
};

export type Texts = typeof en;
export const useMessages = defineMessages('ui', en);
