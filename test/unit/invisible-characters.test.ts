import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { markInvisibleCharacters } from '#shared/diff/patch';
import { decodeLines } from '../../apps/server/git/patch-text.ts';

const header = 'diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n';
const noNewline = '\\ No newline at end of file\n';

test.each([
  ['LF to CRLF', '-a\n+a\r\n', '-a\n+a<CR>\n'],
  ['an edit in a CRLF file', '-a\r\n+b\r\n', '-a\r\n+b\r\n'],
  ['an edit in a CRLF file without a final newline', ` a\r\n-b\n${noNewline}`, ` a\r\n-b\n${noNewline}`],
  ['a byte order mark', '-a\n+\ufeffa\n', '-a\n+<U+FEFF>a\n'],
  ['a no-break space', '-\t汉 b\n+\t汉\u00a0b\n', '-\t汉 b\n+\t汉<U+00A0>b\n'],
])('a patch for display: %s', (_, hunk, expected) => {
  expect(markInvisibleCharacters(header + hunk)).toBe(header + expected);
});

test('a removed and an added line look equal only if their bytes are equal', async () => {
  const line = fc.array(fc.constantFrom('a', '\r', '\xe9', '\xe8', '\xc3\xa9', '\xef\xbb\xbf', '\x1b'), {
    maxLength: 2,
  });
  const property = fc.property(line, line, (removed, added) => {
    const bytes = Buffer.from(`${header}-${removed.join('')}\n+${added.join('')}\n`, 'latin1');
    const [first, second] = markInvisibleCharacters(decodeLines(bytes))
      .slice(header.length)
      .split('\n')
      .map((text) => text.slice(1).replace(/[\p{C}]/gu, ''));
    expect(first === second).toBe(removed.join('') === added.join(''));
  });
  await fc.assert(property, { seed: 7, numRuns: 500 });
});
