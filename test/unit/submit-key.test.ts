import * as fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { AgentSettings } from '#protocol/settings';
import { KeyReader } from '../../apps/host/pty/key-reader.ts';
import { formatSubmitKey, parseSubmitKey } from '../../apps/web/settings/fields.ts';

afterEach(() => vi.useRealTimers());

describe('the submitKey setting', () => {
  test.each(['ctrl+y', '', '\x1bé', '\x1b'.repeat(33)])('rejects %j', (submitKey) => {
    expect(AgentSettings.safeParse({ submitKey }).error?.issues[0].path).toEqual(['submitKey']);
    expect(parseSubmitKey(formatSubmitKey(submitKey)) ?? undefined).toBeUndefined();
  });

  test('survives the settings form unchanged', async () => {
    const submitKey = fc.stringMatching(/^[\x01-\x1f][\x01-\x1f!-~]{0,10}$/);
    await fc.assert(
      fc.property(submitKey, (bytes) => parseSubmitKey(formatSubmitKey(bytes)) === bytes),
      { seed: 1 },
    );
  });
});

describe("the user's submit", () => {
  test.each([
    ['Ctrl+Y', '\x19', ['text\x19']],
    ['Ctrl+Y in the kitty encoding', '\x19', ['\x1b[121;5u']],
    ['Alt+Enter in the kitty encoding', '\x1b\r', ['\x1b[13;3u']],
    ['Ctrl+Enter in the modifyOtherKeys encoding', '\x1b[13;5u', ['\x1b[27;5;13~']],
    ['F12', '\x1b[24~', ['\x1b[24~']],
    ['a chord', '\x18\x13', ['\x18', '\x1b[I', '\x13']],
  ])('is recognised by %s only if that is the submitKey', (_, submitKey, chunks) => {
    const readKeys = (reader: KeyReader) => chunks.flatMap((chunk) => reader.read(chunk).keys);
    expect(readKeys(new KeyReader(submitKey))).toEqual(['submit']);
    expect(readKeys(new KeyReader())).toEqual([]);
  });

  test('is not recognised in a paste, or in a chord with another key in between', () => {
    expect(new KeyReader('\x19').read('\x1b[200~\x19\x1b[201~').keys).toEqual([]);
    expect(new KeyReader('\x18\x13').read('\x18a\x13').keys).toEqual([]);
  });
});

test('only an Escape that follows no other is a single one', () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  const reader = new KeyReader();
  const readAfter = (delayMs: number, input: string) => {
    vi.advanceTimersByTime(delayMs);
    return reader.read(input).isSingleEscape ?? false;
  };

  expect(readAfter(0, '\x1b')).toBe(true);
  expect(readAfter(100, '\x1b')).toBe(false);
  expect(readAfter(1000, '\x1b[27u')).toBe(true);
  expect(readAfter(1000, '\x1b\x1b')).toBe(false);
  expect(readAfter(1000, '\x03')).toBe(false);
});
