import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { createActor } from 'xstate';
import { NO_SUCH_TERMINAL } from '#protocol/routes';
import { attachmentMachine } from '../../apps/web/terminal/attachmentMachine.ts';
import { quotePath } from '../../apps/web/terminal/clipboard.ts';
import { getKeyCommand, encodeKey } from '../../apps/web/terminal/keys.ts';

describe('an attachment', () => {
  beforeEach(() => void vi.useFakeTimers());
  afterEach(() => void vi.useRealTimers());

  const fit = { columns: 80, rows: 24 };
  const createInputEvent = (text: string) => ({ type: 'typed', bytes: Uint8Array.from(Buffer.from(text)) });

  function createAttachment() {
    const sockets = [];
    const display = { draw: vi.fn(), resize: vi.fn(), reflow: vi.fn(), beginSnapshot: vi.fn() };
    function open() {
      const socket = {
        OPEN: 1,
        readyState: 0,
        sent: [],
        send: (data) => socket.sent.push(typeof data === 'string' ? JSON.parse(data) : Buffer.from(data).toString()),
        close: vi.fn(),
        say: (message) => socket.onmessage({ data: JSON.stringify(message) }),
        accept() {
          socket.readyState = 1;
          socket.onopen();
          socket.say({ type: 'snapshot', ...fit, complete: true });
        },
      };
      sockets.push(socket);
      return socket;
    }
    const actor = createActor(attachmentMachine, { input: { open, display } }).start();
    actor.send({ type: 'fitted', fit });

    function lose(code = 1006) {
      sockets.at(-1).onclose({ code });
      vi.runOnlyPendingTimers();
    }
    return { actor, sockets, display, lose };
  }

  test('acknowledges output only once it is drawn', () => {
    const { sockets, display } = createAttachment();
    sockets[0].accept();
    sockets[0].onmessage({ data: new ArrayBuffer(7) });
    expect(sockets[0].sent).not.toContainEqual({ type: 'ack', bytes: 7 });
    display.draw.mock.lastCall[1]();
    expect(sockets[0].sent).toContainEqual({ type: 'ack', bytes: 7 });
  });

  test.for(['shown', 'hidden'])('requests the scrollback once, after the viewport, in a %s tab', async (tab) => {
    if (tab === 'hidden') vi.spyOn(globalThis, 'requestAnimationFrame').mockReturnValueOnce(0);
    const { sockets, display } = createAttachment();
    const listAcknowledgements = () => sockets[0].sent.filter(({ type }) => type === 'ack');
    sockets[0].accept();
    sockets[0].say({ type: 'snapshot', ...fit, complete: false });
    sockets[0].onmessage({ data: new ArrayBuffer(7) });
    display.draw.mock.lastCall[1]();
    await vi.advanceTimersByTimeAsync(0);
    expect(listAcknowledgements()).toEqual([]);

    await vi.runAllTimersAsync();
    expect(listAcknowledgements()).toEqual([{ type: 'ack', bytes: 7 }]);
  });

  test('buffers input before the first snapshot, and drops input while disconnected', () => {
    const { actor, sockets, lose } = createAttachment();
    actor.send(createInputEvent('early'));
    lose(NO_SUCH_TERMINAL);
    sockets[1].accept();
    lose();
    actor.send(createInputEvent('y'));
    sockets[2].accept();
    actor.send(createInputEvent('later'));

    expect(sockets.map(({ sent }) => sent.filter((item) => typeof item === 'string'))).toEqual([
      [],
      ['early'],
      ['later'],
    ]);
  });

  test('does not claim the terminal size on reconnect, unless it was resized while disconnected', () => {
    const { actor, sockets, lose } = createAttachment();
    sockets[0].accept();
    lose();
    sockets[1].accept();
    lose();
    actor.send({ type: 'fitted', fit: { ...fit, columns: 90 } });
    sockets[2].accept();

    expect(sockets.map(({ sent }) => sent[0].resumed)).toEqual([false, true, false]);
  });

  test('stops reconnecting when an ended Session has no screen or has sent its final one', () => {
    const gone = createAttachment();
    gone.actor.send({ type: 'reported', live: false });
    gone.lose(NO_SUCH_TERMINAL);

    const ended = createAttachment();
    ended.sockets[0].accept();
    ended.sockets[0].say({ type: 'ended' });
    ended.lose();

    expect([gone.sockets.length, ended.sockets.length]).toEqual([1, 1]);
    expect(ended.display.reflow).toHaveBeenCalledWith(fit);
  });

  test('closes its socket when it is stopped', () => {
    const { actor, sockets } = createAttachment();
    actor.stop();
    expect(sockets[0].close).toHaveBeenCalled();
  });
});

describe('keys', () => {
  function createKeyPress(chord: string, code = '') {
    const hasModifier = (name: string) => chord.includes(`${name}+`);
    const key = chord.split('+').at(-1)!;
    return {
      key,
      code,
      ctrlKey: hasModifier('Ctrl'),
      shiftKey: hasModifier('Shift'),
      altKey: hasModifier('Alt'),
      metaKey: hasModifier('Cmd'),
    };
  }

  test.each([
    ['mac', 'Cmd+c', 'copy'],
    ['mac', 'Cmd+f', 'search'],
    ['mac', 'Ctrl+v', undefined],
    ['windows', 'Ctrl+v', 'paste'],
    ['windows', 'Ctrl+c', undefined],
    ['other', 'Ctrl+Shift+V', 'paste'],
    ['other', 'Ctrl+f', undefined],
  ])('on %s, %s is the command %s', (platform, chord, command) => {
    expect(getKeyCommand(createKeyPress(chord), platform)).toBe(command);
  });

  test('that type a character or zoom are not encoded under the kitty keyboard protocol', () => {
    const kitty = { kitty: 1, modifyOtherKeys: 0 };
    expect(encodeKey(createKeyPress('Alt+@', 'KeyL'), kitty, 'mac')).toBeUndefined();
    expect(encodeKey(createKeyPress('Ctrl+Alt+@', 'KeyQ'), kitty, 'windows')).toBeUndefined();
    expect(encodeKey(createKeyPress('Ctrl+-'), kitty, 'other')).toBeUndefined();
    expect(encodeKey(createKeyPress('Ctrl+с', 'KeyC'), kitty, 'other')).toBe('\x1b[99;5u');
  });

  test("encode Shift+Enter in xterm's format under modifyOtherKeys", () => {
    expect(encodeKey(createKeyPress('Shift+Enter'), { kitty: 0, modifyOtherKeys: 2 })).toBe('\x1b[27;2;13~');
  });
});

test("an image's path is quoted only when a shell would split it", () => {
  expect(['/家/a.png', "/Jo's files/a.png"].map(quotePath)).toEqual(['/家/a.png', String.raw`'/Jo'\''s files/a.png'`]);
});
