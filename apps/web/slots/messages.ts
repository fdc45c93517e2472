import { defineMessages } from '../i18n/i18n.ts';

const en = {
  terminals: 'Terminals',
  resize: 'Resize the terminals',
  notRunning: '{{agent}} is not running',
  exitCode: ' with code {{code}}',
  signal: ' by {{signal}}',
  search: 'Search in the terminal',
  focusMode: 'Show only this terminal',
  showBoth: 'Show both terminals',
  sendPrompt: 'Send prompt',
  isItReady: 'Is {{agent}} ready for its prompt?',
  promptWarning:
    'Tandem pastes this text and presses Enter, whatever the terminal shows. Answer any login or trust question there first.',
  readySend: 'It is ready, send',
  keyRow: 'Terminal keys',
  selectText: 'Select text',
  selectTextHint: 'Press and hold a word to select and copy.',
  key: {
    Escape: 'Esc',
    Tab: 'Tab',
    Enter: 'Enter',
    CtrlC: 'Ctrl-C',
    ArrowLeft: 'Left',
    ArrowUp: 'Up',
    ArrowDown: 'Down',
    ArrowRight: 'Right',
  },
};

export type Texts = typeof en;
export const useMessages = defineMessages('slots', en);
