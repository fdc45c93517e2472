/**
 * Longer than any title, link or status. A longer sequence is an image or unterminated, and no snapshot restores it.
 */
const MAX_INCOMPLETE_LENGTH = 64 * 1024;

/** A string sequence such as OSC. Its last character may be the ESC that begins its terminator. */
const INCOMPLETE_STRING = /^\x1b(?:\][^\x07\x18\x1a\x1b]*|[PX^_][^\x18\x1a\x1b]*)\x1b?$/;
const INCOMPLETE_CONTROL = /^\x1b(?:\[[0-?]*)?[ -/]*$/;

/** Returns the index of the incomplete escape sequence at the end of `output`, or `output.length` if there is none. */
export function findIncompleteSequenceIndex(output: string): number {
  // Skips the last character, because an ESC there may begin the terminator of an earlier string sequence.
  const escapeIndex = output.lastIndexOf('\x1b', output.length - 2);
  if (escapeIndex >= 0 && output.length - escapeIndex <= MAX_INCOMPLETE_LENGTH) {
    const tail = output.slice(escapeIndex);
    if (INCOMPLETE_STRING.test(tail) || INCOMPLETE_CONTROL.test(tail)) return escapeIndex;
  }
  return output.endsWith('\x1b') ? output.length - 1 : output.length;
}
