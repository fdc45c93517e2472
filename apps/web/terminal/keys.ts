import type { KeyboardModes } from '#shared/terminal/keyboard-modes';

export type KeyPress = Pick<KeyboardEvent, 'key' | 'code' | 'shiftKey' | 'altKey' | 'ctrlKey' | 'metaKey'>;
export type Platform = 'mac' | 'windows' | 'other';

export const platform: Platform = /Mac|iPhone|iPad/.test(navigator.userAgent)
  ? 'mac'
  : navigator.userAgent.includes('Windows')
    ? 'windows'
    : 'other';

const CONTROL_KEYS: Record<string, number> = { Enter: 13, Tab: 9, Backspace: 127, Escape: 27 };

/** The characters that xterm encodes with Ctrl, and xterm.js does not. */
const CTRL_CHARACTERS: Record<string, string> = { '/': '\x1f', '?': '\x7f', '^': '\x1e', '2': '\0', '`': '\0' };

/** On a non-Latin layout, the letter is derived from the physical key's `code`. */
export function getKeyCharacter({ key, code }: KeyPress): string | undefined {
  if (/^[ -~]$/.test(key)) return key.toLowerCase();
  return /^Key([A-Z])$/.exec(code)?.[1]?.toLowerCase();
}

/** The copy, paste and search shortcuts of the platform's native terminal. They are not sent to the program. */
export function getKeyCommand(press: KeyPress, targetPlatform = platform): 'copy' | 'paste' | 'search' | undefined {
  const { ctrlKey, shiftKey, altKey, metaKey } = press;
  const character = getKeyCharacter(press);
  if (altKey) return undefined;
  if (targetPlatform === 'windows' && ctrlKey && character === 'v') return 'paste';
  if (!(targetPlatform === 'mac' ? metaKey && !ctrlKey && !shiftKey : ctrlKey && shiftKey)) return undefined;
  return character === 'c' ? 'copy' : character === 'v' ? 'paste' : character === 'f' ? 'search' : undefined;
}

/** A key's bytes, where they differ from those that xterm.js would send. */
export function encodeKey(
  press: KeyPress,
  modes: Pick<KeyboardModes, 'kitty' | 'modifyOtherKeys'>,
  targetPlatform = platform,
): string | undefined {
  const { key, shiftKey, altKey, ctrlKey, metaKey } = press;
  if (metaKey) return undefined;

  const modifiers = 1 + Number(shiftKey) + 2 * Number(altKey) + 4 * Number(ctrlKey);
  const control = CONTROL_KEYS[key];

  if (modes.kitty) {
    if (control && modifiers > 1) return `\x1b[${control};${modifiers}u`;
    if (key === 'Escape') return '\x1b[27u';

    // Option on a Mac, and Ctrl with Alt on Windows, type characters. Ctrl+Shift and the zoom keys are the browser's.
    const chord = ctrlKey ? !altKey && !shiftKey && !/^[-=+\d]$/.test(key) : altKey && targetPlatform !== 'mac';
    const character = chord ? getKeyCharacter(press) : undefined;
    return character && `\x1b[${character.charCodeAt(0)};${modifiers}u`;
  }

  if (ctrlKey && !altKey && key in CTRL_CHARACTERS) return CTRL_CHARACTERS[key];
  if (key !== 'Enter' || altKey || modifiers === 1) return undefined;
  if (modes.modifyOtherKeys > 0) return `\x1b[27;${modifiers};13~`;
  // A line feed is a new line to an agent's prompt, and a plain Enter to a shell.
  return shiftKey ? '\n' : undefined;
}

/** `ctrl` is an ASCII letter that is pressed with Ctrl. */
export type SoftKey =
  | 'Escape'
  | 'Tab'
  | 'Enter'
  | 'ArrowUp'
  | 'ArrowDown'
  | 'ArrowLeft'
  | 'ArrowRight'
  | { ctrl: string };

/** The bytes of a key in the key row. */
export function encodeSoftKey(key: SoftKey, modes: { kitty: number; applicationCursorKeys: boolean }): string {
  if (typeof key === 'object') {
    const codePoint = key.ctrl.toLowerCase().charCodeAt(0);
    return modes.kitty ? `\x1b[${codePoint};5u` : String.fromCharCode(codePoint & 0x1f);
  }
  const arrow = modes.applicationCursorKeys ? '\x1bO' : '\x1b[';
  return {
    Escape: modes.kitty ? '\x1b[27u' : '\x1b',
    Enter: '\r',
    Tab: '\t',
    ArrowUp: `${arrow}A`,
    ArrowDown: `${arrow}B`,
    ArrowRight: `${arrow}C`,
    ArrowLeft: `${arrow}D`,
  }[key];
}
