import * as fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { KeyReader } from '../../apps/host/pty/key-reader.ts';
import { HeadlessTerminal } from '../../apps/host/terminal/headless-terminal.ts';
import { createHeadlessTerminal } from '../support/viewer.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function createTerminal(columns = 12, rows = 5) {
  const screenStates = [];
  const headless = new HeadlessTerminal({
    size: { columns, rows },
    getColors: () => ({ foreground: '#ffffff', background: '#000000' }),
    onResponse: () => {},
    onChange: (screenState) => screenStates.push(screenState),
  });
  return { headless, screenStates };
}

function restoreFromSnapshot(headless: HeadlessTerminal) {
  const { columns, rows, output } = headless.getSnapshot(true);
  const screen = createHeadlessTerminal(columns, rows);
  screen.write('\x1b[?25l\x1b[?1049h\x1b[31mwhat was here before');
  screen.write(output);
  return screen;
}

const createControlArbitrary = (list: string) =>
  fc.constantFrom(...list.split('|').map((control) => `\x1b[${control}`));
const outputChunk = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.constantFrom('a', 'word ', 'a line that wraps around', '漢字', '🙂', 'e\u0301', '\r\n', '\t'),
  },
  createControlArbitrary('m|1m|2m|22m|3;9m|4m|4:3;58;5;9m|24m|7m|31m|92m|44m|103m|38;5;200m|48;2;1;2;3m|49m'),
  createControlArbitrary('H|3;7H|5;12H|A|2B|3C|K|1K|J|2X|L|M|S|2S|T|2;4r|1;3r|r|3g'),
  createControlArbitrary('?25l|?25h|?1h|?7l|?7h|?1002h|?1006h|?2004h|?1004h|3 q|>1u|<u|>4;2m'),
  // xterm.js restores a saved underline only partially, so the cursor is saved and restored without one.
  fc.constantFrom('\x1b7', '\x1b8', '\x1b[?1049h', '\x1b[?1049l').map((control) => `\x1b[0;1;35m${control}`),
  fc.constantFrom('\x1bM', '\x1bH', '\x1b]0;title\x07', '\x1b(0lqk\x1b(B', '\x1bPignored\x1b\\'),
  fc.constant('\x1b]8;;https://example.com/\x1b\\link\x1b]8;;\x1b\\'),
);

describe('a snapshot', () => {
  test('taken at any offset of any output, plus the remaining output, equals the state after the whole output', async () => {
    await fc.assert(
      fc.property(fc.array(outputChunk, { maxLength: 60, size: 'max' }), fc.nat(), (chunks, offset) => {
        const characters = Array.from(chunks.join(''));
        const splitIndex = offset % (characters.length + 1);
        // A snapshot ends with a control sequence, after which xterm.js puts a combining mark in its own cell.
        fc.pre(characters[splitIndex] !== '\u0301');
        const expected = createHeadlessTerminal(12, 5);
        expected.write(characters.join(''));

        const { headless } = createTerminal();
        for (const character of characters.slice(0, splitIndex)) headless.write(character);
        const restored = restoreFromSnapshot(headless);
        restored.write(characters.slice(splitIndex).join(''));
        expect(restored.state()).toEqual(expected.state());
      }),
      { seed: 7, numRuns: 500 },
    );
  });

  test('holds the same scrollback as a live terminal, through compression, resizes and erasure', async () => {
    const lines = fc
      .tuple(fc.integer({ min: 1, max: 1500 }), fc.nat(40))
      .map(([count, width]) =>
        Array.from(
          { length: count },
          (_, line) => `\x1b[3${line % 8}m${line}${'漢x'.repeat(line % (width + 1))}\r\n`,
        ).join(''),
      );
    const size = fc.record({ columns: fc.integer({ min: 20, max: 60 }), rows: fc.integer({ min: 3, max: 20 }) });
    const step = fc.oneof(
      { weight: 4, arbitrary: lines },
      { weight: 2, arbitrary: size },
      fc.constantFrom('\x1b[3J', '\x1bc'),
    );

    await fc.assert(
      fc.property(fc.array(step, { minLength: 3, maxLength: 8 }), (steps) => {
        const { headless } = createTerminal(30, 5);
        const reference = createHeadlessTerminal(30, 5);
        for (const step of steps) {
          if (typeof step === 'string') for (const terminal of [headless, reference]) terminal.write(step);
          else {
            headless.resize(step);
            reference.terminal.resize(step.columns, step.rows);
          }
          vi.runAllTimers();
        }
        expect(restoreFromSnapshot(headless).lines()).toEqual(reference.lines());
      }),
      { seed: 7, numRuns: 12 },
    );
  });
});

test('bulk output that is mostly skipped yields the same terminal state as parsing all of it', async () => {
  const line = fc.constantFrom('', 'text', '\x1b[31mred', '\x1b[44;1m\tblue\x1b[K', '\x1b[0m', 'a line that wraps\n');
  await fc.assert(
    fc.property(
      fc.array(outputChunk),
      fc.array(line, { minLength: 1 }),
      fc.integer({ min: 4990, max: 5030 }),
      (before, first, count) => {
        const { headless } = createTerminal();
        const reference = createHeadlessTerminal(12, 5);
        const bulkLines = [...first, ...Array.from({ length: count }, (_, index) => `${index % 97}`)];
        for (const output of [before.join(''), ...bulkLines.map((text) => `${text}\r\n`)]) {
          for (const terminal of [headless, reference]) terminal.write(output);
        }
        expect(restoreFromSnapshot(headless).state()).toEqual(reference.state());
      },
    ),
    { seed: 7, numRuns: 8 },
  );
});

describe('screen states', () => {
  test('are reported at once after an idle period, are throttled during continuous output, and leave no timer', () => {
    const { headless, screenStates } = createTerminal();
    headless.write('first');
    vi.advanceTimersByTime(3);
    expect(screenStates).toHaveLength(1);

    for (let tick = 0; tick < 2000; tick++) {
      headless.write(`\r${tick} `);
      vi.advanceTimersByTime(1);
    }
    vi.advanceTimersByTime(100);
    expect(screenStates.length).toBeLessThan(32);
    expect(screenStates.at(-1).lines[0]).toBe('1999');
    expect(vi.getTimerCount()).toBe(0);
  });

  test('never include a partial synchronized frame, unless the frame times out', () => {
    const { headless, screenStates } = createTerminal();
    headless.write('\x1b[?2026hhalf\x1b]0;title\x07');
    const requested = vi.fn();
    headless.requestScreenState(requested);
    vi.advanceTimersByTime(500);
    expect([screenStates, requested.mock.calls]).toEqual([[], []]);

    headless.write(' a frame\x1b[?2026l');
    expect(screenStates).toMatchObject([{ title: 'title', lines: ['half a frame', '', '', '', ''] }]);
    expect(requested).toHaveBeenCalledWith(screenStates[0]);

    headless.write('\x1b[?2026h\r\nstuck');
    vi.runAllTimers();
    expect(screenStates.at(-1).lines[1]).toBe('stuck');
  });
});

describe("the user's input", () => {
  test.each([
    ['Enter', 'hello\r', ['submit']],
    ['Enter in kitty encoding, with Num Lock on', '\x1b[13;129u', ['submit']],
    ['Shift+Enter', '\x1b[13;2u\x1b[27;2;13~\n', []],
    ['Alt+Enter', '\x1b\r', []],
    ['the release of Enter', '\x1b[13;1:3u', []],
    ['Escape', '\x1b', ['interrupt']],
    ['Escape in kitty encoding', '\x1b[27u', ['interrupt']],
    ['Ctrl-C', '\x03', ['interrupt']],
    ['Ctrl-C in kitty encoding', '\x1b[99;5u', ['interrupt']],
    ['arrows and Alt keys', '\x1b[A\x1bOB\x1bb', []],
  ])('%s is classified correctly', (_, input, keys) => {
    expect(new KeyReader().read(input)).toMatchObject({ hasKeystroke: true, keys });
  });

  test('has no keystroke if it contains only mouse and focus reports', () => {
    expect(new KeyReader().read('\x1b[O\x1b[<0;3;4m\x1b[M !!')).toEqual({ hasKeystroke: false, keys: [] });
  });

  test('yields no key from inside a paste, however the paste is split', async () => {
    const text = fc.string({ unit: fc.constantFrom('a', '\r', '\n', '\x03', '\x1b[13u') });
    await fc.assert(
      fc.property(fc.array(text), (parts) => {
        const reader = new KeyReader();
        const keys = ['\x1b[200~', ...parts, '\x1b[201~', '\r'].flatMap((part) => reader.read(part).keys);
        expect(keys).toEqual(['submit']);
      }),
      { seed: 7 },
    );
  });
});
