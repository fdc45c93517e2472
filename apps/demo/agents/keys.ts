export type Key =
  | { name: 'text' | 'paste'; text: string }
  | { name: 'enter' | 'backspace' | 'escape' | 'up' | 'down' | 'clear' | 'interrupt' };

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';

const newline: Key = { name: 'text', text: '\n' };

const keys: Record<string, Key> = {
  '\r': { name: 'enter' },
  '\x7f': { name: 'backspace' },
  '\b': { name: 'backspace' },
  '\x1b': { name: 'escape' },
  '\x1b[A': { name: 'up' },
  '\x1b[B': { name: 'down' },
  '\x15': { name: 'clear' },
  '\x03': { name: 'interrupt' },
  '\n': newline,
  '\x1b\r': newline,
  '\x1b[13;2u': newline,
};

/** A run of text, an escape sequence, or one control character. */
const token = /^(?:[^\x00-\x1f\x7f]+|\x1b\[[0-?]*[ -/]*[@-~]|\x1b\r|[\x00-\x1f\x7f])/;
const unfinishedSequence = /^\x1b\[[0-?]*[ -/]*$/;

/** Parses terminal input into keys, across chunk boundaries. Unknown escape sequences are ignored. */
export function createKeyReader(onKey: (key: Key) => void): (input: string) => void {
  let pending = '';

  return (input) => {
    pending += input;
    while (pending && !unfinishedSequence.test(pending)) {
      if (pending.startsWith(PASTE_START)) {
        const end = pending.indexOf(PASTE_END);
        if (end < 0) return;
        const text = pending.slice(PASTE_START.length, end).replaceAll(/\r\n?/g, '\n');
        pending = pending.slice(end + PASTE_END.length);
        onKey({ name: 'paste', text });
        continue;
      }

      const text = token.exec(pending)?.[0] ?? pending;
      pending = pending.slice(text.length);
      const key = /^[\x00-\x1f\x7f]/.test(text) ? keys[text] : { name: 'text' as const, text };
      if (key) onKey(key);
    }
  };
}
