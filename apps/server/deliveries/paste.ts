/** Encodes text so that a terminal program can't interpret it as keys or commands. */

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';

/** The start of Unicode's Control Pictures block, which has one symbol per C0 control character, in order. */
const CONTROL_PICTURES = 0x2400;

/** Input that agent CLIs execute instead of sending to the model. They skip leading whitespace first. */
const commandPattern = /^[\s\p{Cf}]*([!/]|(exit|quit|:w?q!?)\s*$)/u;

function toControlPicture(control: string): string {
  const code = control.charCodeAt(0);
  if (code < 0x20) return String.fromCharCode(CONTROL_PICTURES + code);
  return code === 0x7f ? '␡' : `\\x${code.toString(16)}`;
}

/** Escapes control characters other than tab and line feed, and prefixes text that matches `commandPattern`. */
export function sanitizePrompt(text: string): string {
  const visible = text.replaceAll(/\r\n?/g, '\n').replaceAll(/(?![\t\n])\p{Cc}/gu, toControlPicture);
  return (commandPattern.test(visible) ? `Message: ${visible}` : visible).trimEnd();
}

/** The final line feed terminates a `$name` or an `@file`, whose completion popup would consume the Enter. */
export const encodePaste = (text: string): string => `${PASTE_START}${sanitizePrompt(text)}\n${PASTE_END}`;

/** For a program without bracketed paste, where a line feed would submit and a tab would complete. */
export const encodeLine = (text: string): string =>
  `${sanitizePrompt(text).replaceAll('\n', ' ⏎ ').replaceAll('\t', '    ')} `;
