/** Ctrl-], as a control character and in the two extended keyboard encodings that a program can enable. */
// oxlint-disable-next-line no-control-regex
const DETACH_KEY_PATTERN = /\x1d|\x1b\[(?:93;5u|27;5;93~)/;

/** A terminal's responses to the queries that the Session Host has already answered: CSI reports, colours and DECRQSS. */
// oxlint-disable-next-line no-control-regex
const RESPONSE_PATTERN =
  /\x1b\[(?:[?>][\d;]*c|\??\d+;\d+R|0n|\?\d+u|\??[\d;]+\$y)|\x1b(?:\]1[0-2];|\]7501;|P[01]\$r)[^\x07\x1b]*(?:\x07|\x1b\\)/g;

/** Splits `chunk`, read from the user's terminal, into the bytes for the shell and a request to detach. */
export function parseTerminalInput(chunk: Buffer): { input: Buffer; isDetachRequested: boolean } {
  const [text = '', ...rest] = chunk.toString('latin1').split(DETACH_KEY_PATTERN);
  return { input: Buffer.from(text.replace(RESPONSE_PATTERN, ''), 'latin1'), isDetachRequested: rest.length > 0 };
}
