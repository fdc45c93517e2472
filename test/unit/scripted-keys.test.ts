import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createKeyReader } from '../../apps/demo/agents/keys.ts';

test('a scripted agent reads a paste as one text and the Enter after it as a key, however the input is split', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', '好', '\n', '\x03', '[201~', '\x1b[A') });

  await fc.assert(
    fc.property(text, fc.iterator(fc.integer({ min: 2, max: 9 }), { minLength: Infinity }), (pasted, lengths) => {
      const keys = [];
      const read = createKeyReader((key) => keys.push(key));
      for (let rest = `\x1b[200~${pasted}\x1b[201~\r`; rest;) {
        const length = lengths.next().value;
        read(rest.slice(0, length));
        rest = rest.slice(length);
      }
      expect(keys).toEqual([{ name: 'paste', text: pasted }, { name: 'enter' }]);
    }),
    { seed: 1 },
  );
});
