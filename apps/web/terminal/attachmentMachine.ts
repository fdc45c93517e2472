import { assign, fromCallback, sendTo, setup } from 'xstate';
import { NO_SUCH_TERMINAL } from '#protocol/routes';
import type { TerminalMessage, ViewerMessage } from '#protocol/terminal';
import type { Display, Size } from './display.ts';

/** The retry delay doubles from `FIRST_RETRY_MS` to `MAX_RETRY_MS`. The server is local, and restarts in a second. */
const FIRST_RETRY_MS = 50;
const MAX_RETRY_MS = 1000;

/** A hidden tab gets no animation frames, but must still acknowledge output. */
const PAINT_TIMEOUT_MS = 100;

interface Input {
  open: () => WebSocket;
  display: Pick<Display, 'draw' | 'resize' | 'reflow' | 'beginSnapshot'>;
}

interface Context extends Input {
  /** Whether the server reports the Session as running. This can be true shortly before its terminal exists. */
  live: boolean;
  /** The size that fits this viewer, while it is visible. */
  fit: Size | undefined;
  /** The terminal's own size, once a screen has been drawn. */
  size: Size | undefined;
  /** Whether this view was opened or resized since its size was last sent to the Session Host. */
  refitted: boolean;
  /** Keys that were typed before the first connection opened. */
  pendingInput: Uint8Array<ArrayBuffer>[];
  failures: number;
}

type Event =
  | { type: 'typed'; bytes: Uint8Array<ArrayBuffer> }
  | { type: 'fitted'; fit: Size | undefined }
  | { type: 'reported'; live: boolean }
  | { type: 'opened' | 'ended' | 'fitRequested' }
  | { type: 'sized'; size: Size }
  | { type: 'closed'; code: number };

type Outgoing = { type: 'send'; messages: (ViewerMessage | Uint8Array<ArrayBuffer>)[] };

const waitForPaint = () =>
  new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, PAINT_TIMEOUT_MS);
  });

/** One WebSocket. Output goes straight to the display, and is acknowledged once it is drawn. */
const socket = fromCallback<Outgoing, Input>(({ input: { open, display }, sendBack, receive }) => {
  const socket = open();
  socket.binaryType = 'arraybuffer';
  let viewportIsNext = false;

  function send(message: Outgoing['messages'][number]) {
    if (socket.readyState === socket.OPEN) socket.send('type' in message ? JSON.stringify(message) : message);
  }

  socket.onopen = () => sendBack({ type: 'opened' });
  socket.onclose = ({ code }) => sendBack({ type: 'closed', code });
  socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
    if (typeof data !== 'string') {
      const acknowledge = () => send({ type: 'ack', bytes: data.byteLength });
      // The host sends the scrollback once the viewport is acknowledged, and parsing it would delay the viewport's
      // paint.
      display.draw(new Uint8Array(data), viewportIsNext ? () => void waitForPaint().then(acknowledge) : acknowledge);
      viewportIsNext = false;
      return;
    }
    const message = JSON.parse(data) as TerminalMessage;
    viewportIsNext = message.type === 'snapshot' && !message.complete;
    if (message.type === 'ended') return sendBack(message);
    // A newer host may send types that this page doesn't know.
    if (message.type !== 'snapshot' && message.type !== 'resize') return;
    if (message.type === 'snapshot') display.beginSnapshot(message.complete);
    display.resize(message);
    sendBack({ type: 'sized', size: message });
  };
  receive(({ messages }) => messages.forEach(send));

  return () => {
    socket.onclose = socket.onmessage = null;
    socket.close();
  };
});

const getVisibilityMessage = ({ fit, refitted }: Context): ViewerMessage =>
  fit ? { type: 'show', ...fit, resumed: !refitted } : { type: 'hide' };

/** The connection of a browser terminal to its Session. It reconnects until the Session has ended. */
export const attachmentMachine = setup({
  types: { input: {} as Input, context: {} as Context, events: {} as Event },
  actors: { socket },
  delays: { retry: ({ context }) => Math.min(FIRST_RETRY_MS * 2 ** context.failures, MAX_RETRY_MS) },
  guards: {
    isTerminalGone: ({ context, event }) => event.type === 'closed' && event.code === NO_SUCH_TERMINAL && !context.live,
    isBeforeFirstSnapshot: ({ context }) => !context.size,
  },
  actions: {
    setFit: assign(({ event }) => (event.type === 'fitted' ? { fit: event.fit, refitted: true } : {})),
    setSize: assign(({ event }) => (event.type === 'sized' ? { size: event.size } : {})),
    reflow: ({ context: { display, fit } }) => fit && display.reflow(fit),
    setLive: assign(({ event }) => (event.type === 'reported' ? { live: event.live } : {})),
    bufferInput: assign(({ context, event }) =>
      event.type === 'typed' ? { pendingInput: [...context.pendingInput, event.bytes] } : {},
    ),
    sendVisibility: sendTo('socket', ({ context }) => ({ type: 'send', messages: [getVisibilityMessage(context)] })),
    sendKeys: sendTo('socket', ({ event }) => ({ type: 'send', messages: 'bytes' in event ? [event.bytes] : [] })),
    sendFitRequest: sendTo('socket', { type: 'send', messages: [{ type: 'fit' }] }),
    sendPendingInput: sendTo('socket', ({ context }) => ({ type: 'send', messages: context.pendingInput })),
    markAttached: assign({ refitted: false, failures: 0, pendingInput: [] }),
    incrementFailureCount: assign({ failures: ({ context }) => context.failures + 1 }),
  },
}).createMachine({
  id: 'attachment',
  context: ({ input }) => ({
    ...input,
    live: true,
    fit: undefined,
    size: undefined,
    refitted: true,
    pendingInput: [],
    failures: 0,
  }),
  on: {
    fitted: { actions: 'setFit' },
    reported: { actions: 'setLive' },
    // After the first snapshot, input while disconnected is dropped: after a reconnect it could answer an unseen
    // dialog.
    typed: { guard: 'isBeforeFirstSnapshot', actions: 'bufferInput' },
  },
  initial: 'connected',
  states: {
    connected: {
      invoke: { id: 'socket', src: 'socket', input: ({ context }) => context },
      on: { closed: [{ guard: 'isTerminalGone', target: 'over' }, { target: 'waiting' }] },
      initial: 'opening',
      states: {
        opening: {
          description: 'The socket is opening, or the first snapshot is on its way.',
          on: {
            opened: { actions: 'sendVisibility' },
            sized: { target: 'attached', actions: ['setSize', 'sendVisibility', 'sendPendingInput', 'markAttached'] },
          },
        },
        attached: {
          description: 'Output is drawn, and keys are sent.',
          on: {
            typed: { actions: 'sendKeys' },
            fitRequested: { actions: 'sendFitRequest' },
            fitted: { actions: ['setFit', 'sendVisibility', 'markAttached'] },
            sized: { actions: 'setSize' },
            ended: 'ended',
          },
        },
        ended: {
          description: 'The program has ended. Its scrollback may still be on its way.',
          entry: 'reflow',
          on: { ended: { actions: 'reflow' }, fitted: { actions: ['setFit', 'reflow'] }, closed: '#attachment.over' },
        },
      },
    },
    waiting: {
      description: 'The server is unreachable, or the terminal does not exist yet.',
      after: { retry: { target: 'connected', actions: 'incrementFailureCount' } },
    },
    over: {
      description: 'No more output will arrive. The screen is preserved.',
      on: {
        fitted: { actions: ['setFit', 'reflow'] },
        reported: { guard: ({ event }) => event.live, target: 'connected', actions: 'setLive' },
      },
    },
  },
});
