import * as fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { toBlockquote } from '../../apps/server/text/markdown.ts';

const renderers = [new MarkdownIt('commonmark'), new MarkdownIt({ html: true })];

test.each([
  ['a fence that holds a backtick', '```js\nconst s = `x`; a < b  \n```', '> ```js\n> const s = `x`; a < b  \n> ```'],
  ['a fence of tildes that is not closed', '~~~\n<b>', '> ~~~\n> <b>'],
  ['indented code', '    a < b', '>     a < b'],
  ['HTML between stray backticks', '```` <img> ```', '> ```` &lt;img> ```'],
  ['HTML between backticks in two paragraphs', 'a ```\n\n<img>\n\nb ```', '> a ```\n>\n> &lt;img>\n>\n> b ```'],
  ['HTML between two code spans', '`a\nb` <img> `c`', '> `a\n> b` &lt;img> `c`'],
  ['a bracket that is already escaped', '\\<b> \\\\<b>', '> \\<b> \\\\&lt;b>'],
  ['a code span that an HTML block would interrupt', '`a\n<div>`', '> ```\n> `a\n> <div>`\n> ```'],
  ['a code span that a table would split', 'a|b\n-|-\n`x|<b>`', '> ```\n> a|b\n> -|-\n> `x|<b>`\n> ```'],
  ['more brackets than are parsed', '<'.repeat(2001), `> ~~~\n> ${'<'.repeat(2001)}\n> ~~~`.replaceAll('~', '`')],
])('a quote keeps code intact and HTML as text: %s', (_, text, expected) => {
  expect(toBlockquote(text)).toBe(expected);
});

test('no quotes render an HTML element, or an entity in code', async () => {
  const inline = ['`', '``', '<img>', '<!--', '<', '\\', '|', '[', ']', '](', ')', 'a', ' '];
  const block = ['\n', '\n\n', '\r', '```', '~~~', '    ', '\t', '- ', '> ', '\n-|-\n', '<div>', ']: u'];
  const text = fc.string({ unit: fc.constantFrom(...inline, ...block), maxLength: 25, size: 'max' });
  const property = fc.property(text, text, (first, second) => {
    for (const renderer of renderers) {
      const html = renderer.render(`${toBlockquote(first)}\n\n${toBlockquote(second)}`);
      expect(html).not.toMatch(/<(?:img>|div|!--)|(?<!\\)&amp;lt;/);
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 500 });
});
