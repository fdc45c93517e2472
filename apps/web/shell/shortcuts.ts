import { getKeyCharacter, platform } from '../terminal/keys.ts';

/**
 * Each is a letter with Ctrl+Shift, or Cmd+Shift on a Mac. Terminals have no encoding for those, so no agent loses a
 * key. The letters avoid those used by browsers, input methods and the terminal's copy, paste and search.
 */
const shortcuts = {
  palette: 'K',
  inbox: 'H',
  newTask: 'A',
  nextMarked: 'G',
  otherTerminal: 'O',
  focusMode: 'X',
  panel: 'S',
  sidebar: 'L',
} as const;

export type Shortcut = keyof typeof shortcuts;
export const shortcutNames = Object.keys(shortcuts) as Shortcut[];

const isMac = platform === 'mac';

export const formatShortcut = (shortcut: Shortcut) => (isMac ? '⇧⌘' : 'Ctrl+Shift+') + shortcuts[shortcut];

export function isShortcut(event: KeyboardEvent, shortcut: Shortcut): boolean {
  const hasModifiers = event.shiftKey && !event.altKey && event.metaKey === isMac && event.ctrlKey !== isMac;
  return hasModifiers && getKeyCharacter(event)?.toUpperCase() === shortcuts[shortcut];
}
