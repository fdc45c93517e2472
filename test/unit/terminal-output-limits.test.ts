import { MessageChannel } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import * as fc from 'fast-check';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { getInternals } from '#shared/terminal/internals';
import { MAX_LINK_COUNT } from '#shared/terminal/link-cache';
import { MAX_CELL_LENGTH, MAX_STRING_LENGTH } from '#shared/terminal/output-limits';
import { MAX_COLUMNS } from '#protocol/limits';
import { KeyReader } from '../../apps/host/pty/key-reader.ts';
import { HeadlessTerminal } from '../../apps/host/terminal/headless-terminal.ts';
import { createTerminalService } from '../../apps/host/terminal/service.ts';
import { TerminalWorker } from '../../apps/host/terminal/terminal-worker.ts';
import { createHeadlessTerminal } from '../support/viewer.ts';

afterEach(() => void vi.useRealTimers());

const size = { columns: 120, rows: 36 };
const getColors = () => ({ foreground: '#ffffff', background: '#000000' });
const formatLink = (uri: string, text = 'link', parameters = '') =>
  `\x1b]8;${parameters};${uri}\x07${text}\x1b]8;;\x07`;

function getStateAfter(output: string) {
  const screen = createHeadlessTerminal(12, 5);
  screen.write(`one\r\ntwo\r\nthree\r\nfour\x1b[2;10H${output}`);
  return screen.state();
}

describe('a sequence with a huge count', () => {
  test.each(['L', 'M', 'T', 'I', 'Z'])('CSI %s has the effect of many single steps', (final) => {
    expect(getStateAfter(`\x1b[999999999${final}`)).toEqual(getStateAfter(`\x1b[${final}`.repeat(20)));
  });

  test('CSI S scrolls the alternate screen empty', () => {
    expect(getStateAfter('\x1b[?1049htext\x1b[999999999S')).toEqual(getStateAfter('\x1b[?1049htext\x1b[2J'));
  });

  test('CSI b repeats a character at most MAX_COLUMNS times', () => {
    expect(getStateAfter('x\x1b[999999999b')).toEqual(getStateAfter('x'.repeat(MAX_COLUMNS + 1)));
  });

  test('terminates for every final byte, prefix and intermediate byte', () => {
    const finals = Array.from({ length: 63 }, (_, index) => String.fromCharCode(0x40 + index));
    const screen = createHeadlessTerminal(12, 5);
    for (const prefix of ['', '?', '>', '=', '<']) {
      for (const intermediate of ['', ' ', "'", '"', '$', '!']) {
        screen.write(
          finals.map((final) => `\x1b[Hx\x1b[${prefix}2147483647;2147483647${intermediate}${final}`).join(''),
        );
      }
    }
    screen.write('\x1bcdone');
    expect(screen.lines()[0]).toBe('done');
  });
});

describe('a cell', () => {
  test('holds a bounded number of combining marks, whatever precedes them', async () => {
    const chunk = fc.constantFrom('a', '漢', '\u0301'.repeat(50), '漢\u0301'.repeat(50), '\x1b[?7l', '\x1b[9b', '\r');
    await fc.assert(
      fc.property(fc.array(chunk), (chunks) => {
        const { terminal, write } = createHeadlessTerminal(12, 5);
        write(chunks.join(''));
        const line = terminal.buffer.active.getLine(0)!;
        const lengths = Array.from({ length: 12 }, (_, column) => line.getCell(column)!.getChars().length);
        expect(Math.max(...lengths)).toBeLessThanOrEqual(MAX_CELL_LENGTH);
      }),
      { seed: 7 },
    );
  });
});

describe('a string sequence', () => {
  test.each(['\x1b]0;', '\x1b]8;;', '\x1bP$q', '\x1b_'])('%j of 1 MB leaves nothing in a snapshot', (start) => {
    const headless = new HeadlessTerminal({ size, getColors, onResponse: () => {} });
    onTestFinished(() => headless.dispose());
    headless.write(start);
    for (let index = 0; index < 18; index++) headless.write('x'.repeat(60_000));
    expect(headless.getSnapshot(true).output).not.toContain('xx');
    headless.write('\x1b\\after');
    expect(headless.getSnapshot(true).output).toContain('after');
  });

  test('may be longer if it sets the clipboard, and a long DCS string gets no response', () => {
    const screen = createHeadlessTerminal();
    const [onClipboard, onData] = [vi.fn(() => true), vi.fn()];
    screen.terminal.parser.registerOscHandler(52, onClipboard);
    screen.terminal.onData(onData);
    for (const length of [2_000_000, 100_000]) screen.write(`\x1b]52;${'A'.repeat(length)}\x07`);
    for (const payload of ['m'.repeat(MAX_STRING_LENGTH + 1), 'r']) screen.write(`\x1bP$q${payload}\x1b\\`);
    expect(onClipboard.mock.calls.map(([payload]) => payload.length)).toEqual([100_000]);
    expect(onData.mock.calls.map(([response]) => response)).toEqual(['\x1bP1$r1;36r\x1b\\']);
  });

  test('longer than MAX_STRING_LENGTH sets no title and opens no link', () => {
    const screen = createHeadlessTerminal();
    const onTitleChange = vi.fn();
    screen.terminal.onTitleChange(onTitleChange);
    const payload = 'x'.repeat(MAX_STRING_LENGTH + 1);
    screen.write(`\x1b]2;${payload}\x07\x1b]2;short\x07${formatLink(payload, 'a')}`);
    expect(onTitleChange.mock.calls.map(([title]) => title)).toEqual(['short']);
    expect(screen.state().normal[0]).toMatch(/^a<>/);
  });
});

describe('links', () => {
  function countStoredLinks(terminal, lastId: number): number {
    const service = getInternals(terminal)._oscLinkService;
    return Array.from({ length: lastId }, (_, index) => service.getLinkData(index + 1)).filter(Boolean).length;
  }

  test('are stored once however often they are redrawn, and evict no other link', () => {
    const screen = createHeadlessTerminal();
    screen.write(`${formatLink('https://example.com/first')}\r\n`);
    screen.write(`\r${formatLink('https://example.com/second')}`.repeat(200_000));
    expect(countStoredLinks(screen.terminal, 200_001)).toBe(2);
    expect(screen.terminal.markers).toEqual([]);
    expect(screen.state().normal.slice(0, 2)).toEqual([
      expect.stringContaining('l<https://example.com/first>'),
      expect.stringContaining('l<https://example.com/second>'),
    ]);
  });

  test('that all differ are evicted oldest first', () => {
    const screen = createHeadlessTerminal();
    for (let index = 1; index <= 30_000; index++) screen.write(`\r${formatLink(`https://example.com/${index}`)}`);
    expect(countStoredLinks(screen.terminal, 30_000)).toBe(MAX_LINK_COUNT);
    expect(screen.state().normal[0]).toContain('l<https://example.com/30000>');
  });

  test('that alternate between cells do not multiply the size of a snapshot', () => {
    const headless = new HeadlessTerminal({ size, getColors, onResponse: () => {} });
    onTestFinished(() => headless.dispose());
    headless.write(
      `${formatLink('a'.repeat(8000), 'x'.repeat(120))}\r${formatLink('b'.repeat(8000), 'y\x1b[C'.repeat(60))}`,
    );
    expect(headless.getSnapshot(true).output.length).toBeLessThan(4 * MAX_STRING_LENGTH);
  });
});

describe('the terminal service', () => {
  function createService() {
    const events = { onProgress: vi.fn(), onResponse: vi.fn(), onChange: vi.fn() };
    const service = createTerminalService(events, getColors);
    for (const id of ['busy', 'quiet']) {
      service.open(id, size, false);
      onTestFinished(() => service.close(id));
    }
    return { service, events };
  }

  test("replies for one terminal before another's earlier, expensive output is parsed", async () => {
    const { service } = createService();
    const firstLines: string[] = [];
    service.write('busy', `${'\x1b[2J'.repeat(8000)}busy`);
    service.write('quiet', 'quiet');
    await Promise.all(
      ['busy', 'quiet'].map(async (id) => firstLines.push((await service.getScreenState(id)).lines[0])),
    );
    expect(firstLines).toEqual(['quiet', 'busy']);
  });

  test('responds to all of 10,000 queries in few messages', async () => {
    const { service, events } = createService();
    service.write('busy', '\x1b[6n'.repeat(10_000));
    await service.getScreenState('busy');
    expect(events.onResponse.mock.calls.map(([, text]) => text).join('')).toBe('\x1b[1;1R'.repeat(10_000));
    expect(events.onResponse.mock.calls.length).toBeLessThanOrEqual(10);
  });
});

test('a program that loops on its status signal is throttled, and its last status is reported', () => {
  vi.useFakeTimers();
  const onChange = vi.fn();
  const headless = new HeadlessTerminal({ size, getColors, onResponse: () => {}, onChange });
  for (let index = 0; index < 20_000; index++) {
    headless.write(`\x1b]7501;state=${index}\x07`);
    if (index % 10 === 0) vi.advanceTimersByTime(1);
  }
  vi.runAllTimers();
  expect(onChange.mock.calls.length).toBeLessThan(1500);
  expect(onChange.mock.lastCall[0].status).toBe('state=19999');
});

test('the late reply to a worker request that timed out does not answer the next request', async () => {
  const { port1, port2 } = new MessageChannel();
  onTestFinished(() => port1.close());
  const replies = [];
  createBirpc(
    { open: () => {}, getSnapshot: () => new Promise((resolve) => replies.push(resolve)) },
    { post: (message) => port2.postMessage(message), on: (listener) => void port2.on('message', listener) },
  );
  const headless = new TerminalWorker(port1, 1000).open('first', size, false, {});

  await expect(headless.getSnapshot(false)).rejects.toThrow(
    'timed out after 1000 ms (request getSnapshot, Session first)',
  );
  const second = headless.getSnapshot(true);
  await expect.poll(() => replies.length).toBe(2);
  replies[0]({ output: 'late' });
  replies[1]({ output: 'expected' });
  expect(await second).toEqual({ output: 'expected' });
});

test('a paste without an end marker hides no later Enter, even during continuous typing', () => {
  vi.useFakeTimers();
  const reader = new KeyReader();
  expect(reader.read('\x1b[200~first\rsecond').keys).toEqual([]);
  for (const key of 'typed slowly') {
    vi.advanceTimersByTime(100);
    reader.read(key);
  }
  expect(reader.read('\r').keys).toEqual(['submit']);
});
