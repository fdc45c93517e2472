import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeLine, encodePaste, sanitizePrompt } from '../../apps/server/deliveries/paste.ts';

const troubles = ['\x1b[201~', '\x1b[200~', '\x9b201~', '\x1b', '\r', '\r\n', '\n', '\t', '\x03', '\x04', '\x7f', '\0'];
const hostile = fc
  .array(
    fc.oneof(fc.constantFrom(...troubles, '!', '/', ' ', '$name', '@file', '\uFEFF'), fc.string({ unit: 'binary' })),
  )
  .map((parts) => parts.join(''));

const assertProperty = (arbitrary, check) => fc.assert(fc.property(arbitrary, check), { seed: 201, numRuns: 1000 });

test('nothing in a text can end its paste or press a key', async () => {
  await assertProperty(hostile, (text) => {
    expect(encodePaste(text)).toMatch(/^\x1b\[200~[^\0-\x08\x0b-\x1f\x7f-\x9f]*\n\x1b\[201~$/);
  });
});

test('without bracketed paste a text is one line with no control character, and ends in a space', async () => {
  await assertProperty(hostile, (text) => {
    expect(encodeLine(text)).toMatch(/^[^\0-\x1f\x7f-\x9f]* $/);
  });
});

test('no text starts with the sign of a shell or slash command, even behind blanks', async () => {
  await assertProperty(hostile, (text) => {
    expect(sanitizePrompt(text).trimStart()).not.toMatch(/^[!/]/);
  });
});

test('every character that is neither a control nor a trailing blank arrives, in order', async () => {
  await assertProperty(hostile, (text) => {
    const arrived = sanitizePrompt(text);
    let place = 0;
    for (const character of text.trimEnd().replaceAll(/\p{Cc}/gu, '')) {
      place = arrived.indexOf(character, place) + 1;
      expect(place).toBeGreaterThan(0);
    }
  });
});

test.each([
  ['Fix it.\r\n\tThen test 限流。', 'Fix it.\n\tThen test 限流。'],
  ['a\x1b[201~\x03\x7f\x9bb', 'a␛[201~␃␡\\x9bb'],
  ['!rm -rf build', 'Message: !rm -rf build'],
  ['\n /new', 'Message: \n /new'],
  ['exit', 'Message: exit'],
  ['exit codes are wrong', 'exit codes are wrong'],
])('%j arrives as %j', (text, arrived) => {
  expect(sanitizePrompt(text)).toBe(arrived);
});
