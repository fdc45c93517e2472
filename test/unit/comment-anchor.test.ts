import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createAnchor, locateComment } from '../../apps/server/comments/anchor.ts';

const RETURN_NULL = '  return null;';
const defineFunction = (name: string, statement = RETURN_NULL) => [`function ${name}() {`, statement, '}', ''];
const [a, b, c] = ['a', 'b', 'c'].map((name) => defineFunction(name));

function relocateLine(before: string[], line: number, after: string[]) {
  const comment = { line, code: [before[line - 1]] };
  return locateComment(after, comment, createAnchor(before, comment));
}

test.each([
  ['the first of two is edited', [a, b], 2, [defineFunction('a', '  return 1;'), b], null],
  ['the other one is edited', [a, b], 2, [a, defineFunction('b', '  return 1;')], 2],
  ['its function is deleted, and the next takes its line number', [a, b], 2, [b], null],
  ['its function is deleted from between two others', [a, b, c], 6, [a, c], null],
  ['its function is renamed', [a, b], 2, [defineFunction('z'), b], 2],
  ['an equal function is inserted above', [a, b], 2, [c, a, b], 6],
  ['the functions are swapped', [a, b], 2, [b, a], 6],
  ['the only one is edited, and an equal line is added', [a], 2, [defineFunction('a', '  return 1;'), b], null],
  ['lines are inserted on both sides of it', [a], 2, [[a[0], 'before();', a[1], 'after();', '}']], 3],
  ['the first of two adjacent ones is edited', [['{', 'x', 'x', '}']], 2, [['{', 'y', 'x', '}']], null],
])('a comment on a repeated line, when %s', (_, before, line, after, expected) => {
  expect(relocateLine(before.flat(), line, after.flat())).toBe(expected);
});

test('a comment without an anchor never moves', () => {
  const comment = { line: 2, code: [RETURN_NULL] };
  expect(locateComment([...a, ...b], comment)).toBe(2);
  expect(locateComment([...defineFunction('a', '  return 1;'), ...b], comment)).toBeNull();
});

test('in any file, a comment stays while nothing changes, and is marked when its own line is edited', async () => {
  const file = fc.array(fc.constantFrom('x', '}', ''), { minLength: 1, maxLength: 400, size: 'max' });
  const property = fc.property(file, fc.nat(), (lines, number) => {
    const index = number % lines.length;
    expect(relocateLine(lines, index + 1, lines)).toBe(index + 1);
    expect(relocateLine(lines, index + 1, lines.with(index, 'edited'))).toBeNull();
  });
  await fc.assert(property, { seed: 7, numRuns: 150 });
});
