/** Converts the bytes of a patch or of a file into a string. */
import { isUtf8 } from 'node:buffer';
import type { Diff } from '#protocol/review';

/** In a line that is not UTF-8, each byte above 0x7F becomes a marker such as `<0xE9>`, so different lines stay different. */
export function decodeLines(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replace(/[^\n]+/g, (line) => {
    const lineBytes = Buffer.from(line, 'latin1');
    if (isUtf8(lineBytes)) return lineBytes.toString();
    return line.replace(/[\x80-\xff]/g, (byte) => `<0x${byte.charCodeAt(0).toString(16).toUpperCase()}>`);
  });
}

/** `rawPatch` and `binaryPatch` hold one byte per character. `binaryPatch` replaces `rawPatch` for `git apply`. */
export function encodePatch(
  rawPatch: string,
  binaryPatch?: string,
): Pick<Diff['files'][number], 'patch' | 'patchBase64'> {
  const bytes = Buffer.from(rawPatch, 'latin1');
  const patch = decodeLines(bytes);
  // U+FFFD without `patchBase64` identifies a patch that database format 1 stored with loss.
  if (binaryPatch === undefined && isUtf8(bytes) && !patch.includes('\ufffd')) return { patch };
  return { patch, patchBase64: Buffer.from(binaryPatch ?? rawPatch, 'latin1').toString('base64') };
}
