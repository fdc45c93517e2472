/** Truncates text to a size in UTF-8, at a character boundary. */
const encoder = new TextEncoder();

/** The longest prefix of at most `maxBytes`. It ends with a whole line, unless that would more than halve it. */
export function takeHead(text: string, maxBytes: number): string {
  const head = text.slice(0, encoder.encodeInto(text, new Uint8Array(Math.max(0, maxBytes))).read);
  const lineEnd = head.lastIndexOf('\n') + 1;
  return head.length < text.length && lineEnd > head.length / 2 ? head.slice(0, lineEnd) : head;
}

/** The longest suffix of at most `maxBytes`. */
export function takeTail(text: string, maxBytes: number): string {
  const bytes = Buffer.from(text);
  let start = Math.max(0, bytes.length - maxBytes);
  while (((bytes[start] ?? 0) & 0xc0) === 0x80) start++;
  return bytes.toString('utf8', start);
}

/** The largest limit at which `sizes`, each reduced to it, add up to at most `totalBytes`. */
export function getCommonLimit(sizes: number[], totalBytes: number): number {
  let remainingBytes = totalBytes;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(remainingBytes / (sizes.length - index));
    if (size > share) return Math.max(0, share);
    remainingBytes -= size;
  }
  return Infinity;
}
