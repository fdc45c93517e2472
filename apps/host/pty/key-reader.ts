export type Key = 'submit' | 'interrupt';

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';

/** A paste without an end marker counts as ended after this time, so that later keys are recognized. */
const PASTE_TIMEOUT_MS = 1000;

/** A program can take this long to redraw after Escape, so the screen does not show the mode of a second one. */
const ESCAPE_REPEAT_MS = 500;

/** An X10 mouse report, a control sequence, Alt with a key, Escape, a control character, or a run of other keys. */
const TOKEN = /\x1b\[M[^]{3}|\x1b\[[0-?]*[ -/]*[@-~]|\x1b[^\x1b]?|[\0-\x1f]|[^\0-\x1f]+/g;
const MOUSE_OR_FOCUS = /^\x1b\[(?:M[^]{3}|<[\d;]+[Mm]|[IO])$/;

/** `code[:alternates][;modifiers[:event]][;text]u`. An event other than 1 is a repeat or a release. */
const KITTY_PRESS = /^\x1b\[(?<code>\d+)[\d:]*(?:;(?<modifiers>\d*)(?::1)?(?:;[\d:]*)?)?u$/;
const MODIFY_OTHER_KEYS_PRESS = /^\x1b\[27;(?<modifiers>\d+);(?<code>\d+)~$/;
const ALT_MODIFIER = 2;
const CONTROL_MODIFIER = 4;
const LOCK_MODIFIERS = 64 | 128;

/** The offset from a control character to the lowercase letter that produces it with Ctrl. */
const CONTROL_LETTER_OFFSET = 96;

const formatKey = (code: number, modifiers: number) => `\x1b[${code};${modifiers + 1}u`;

/** Converts the legacy, kitty and modifyOtherKeys encodings of one key press to the same string. */
function normalizeKey(token: string): string {
  const fields = (KITTY_PRESS.exec(token) ?? MODIFY_OTHER_KEYS_PRESS.exec(token))?.groups;
  if (fields) return formatKey(Number(fields.code), (Number(fields.modifiers || 1) - 1) & ~LOCK_MODIFIERS);
  if (!/^\x1b?[^]$/.test(token)) return token;

  const code = token.charCodeAt(token.length - 1);
  const altModifier = token.length === 2 ? ALT_MODIFIER : 0;
  return /[\x01-\x08\n-\f\x0e-\x1a]$/.test(token)
    ? formatKey(code + CONTROL_LETTER_OFFSET, altModifier | CONTROL_MODIFIER)
    : formatKey(code, altModifier);
}

const [ENTER, ESCAPE, CONTROL_C] = ['\r', '\x1b', '\x03'].map(normalizeKey);

interface ReadResult {
  /** False if the input contains only mouse and focus reports. */
  hasKeystroke: boolean;
  keys: Key[];
  /** Set if the only interrupt key is one Escape, with no other in the last `ESCAPE_REPEAT_MS`. */
  isSingleEscape?: true;
}

/** Detects submit and interrupt keys in the user's input to one terminal. */
export class KeyReader {
  readonly #submitSequence: string[];
  #recentKeys: string[] = [];
  #pasteDeadline = -Infinity;
  #lastEscapeTime = -Infinity;

  /** `submitKey` is the bytes of a key or a chord that submits, in addition to Enter. */
  constructor(submitKey = '\r') {
    this.#submitSequence = Array.from(submitKey.matchAll(TOKEN), ([token]) => normalizeKey(token));
  }

  read(input: string): ReadResult {
    const keys: Key[] = [];
    const now = performance.now();
    let hasKeystroke = false;
    let isSingleEscape: boolean | undefined;

    for (const [token] of input.matchAll(TOKEN)) {
      if (token === PASTE_START) this.#pasteDeadline = now + PASTE_TIMEOUT_MS;
      else if (token === PASTE_END) this.#pasteDeadline = -Infinity;
      const isPasting = now < this.#pasteDeadline;
      if (!isPasting && MOUSE_OR_FOCUS.test(token)) continue;
      hasKeystroke = true;
      if (isPasting) continue;

      const normalizedKey = normalizeKey(token);
      const key = this.#classifyKey(normalizedKey);
      if (key && key !== keys.at(-1)) keys.push(key);
      if (key !== 'interrupt') continue;

      const isEscape = normalizedKey === ESCAPE;
      isSingleEscape = isSingleEscape === undefined && isEscape && now - this.#lastEscapeTime > ESCAPE_REPEAT_MS;
      if (isEscape) this.#lastEscapeTime = now;
    }
    return { hasKeystroke, keys, ...(isSingleEscape && { isSingleEscape }) };
  }

  #classifyKey(key: string): Key | undefined {
    this.#recentKeys = [...this.#recentKeys, key].slice(-this.#submitSequence.length);
    const isSubmitKey = this.#submitSequence.every((expected, index) => expected === this.#recentKeys[index]);
    if (isSubmitKey || key === ENTER) return 'submit';
    return key === ESCAPE || key === CONTROL_C ? 'interrupt' : undefined;
  }
}
