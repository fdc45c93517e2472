import { assign, fromCallback, fromPromise, setup, type ErrorActorEvent } from 'xstate';
import { AppError } from '#protocol/errors';
import { STREAM_PATH } from '#protocol/routes';
import type { Push } from '#protocol/workspace';
import { api } from '../api/client.ts';
import { saveToken, openSocket, readToken, TOKEN_KEY } from '../api/token.ts';
import { applyPush } from '../api/workspace.ts';
import { reportPresence } from './presence.ts';

/** The initial backoff delay. A server restart takes about a second. */
const FIRST_RETRY_MS = 200;

/** The maximum backoff delay, and so the longest wait after a server start. An attempt on localhost is cheap. */
const MAX_RETRY_MS = 2000;

/** A broken tunnel can accept a connection and never respond. */
const HELLO_TIMEOUT_MS = 15_000;

const readLoginCode = () => new URLSearchParams(location.hash.slice(1)).get('code');
const clearLoginCode = () => history.replaceState(history.state, '', location.pathname + location.search);

const getEventError = ({ event }: { event: ErrorActorEvent }) => event.error;

const stream = fromCallback(({ sendBack }) => {
  const socket = openSocket(STREAM_PATH);
  const controller = new AbortController();
  reportPresence(socket, controller.signal);
  socket.onmessage = ({ data }: MessageEvent<string>) => {
    const push = JSON.parse(data) as Push;
    applyPush(push);
    if (push.type === 'hello') sendBack({ type: 'hello' });
  };
  socket.onclose = () => sendBack({ type: 'lost' });

  return () => {
    controller.abort();
    socket.onmessage = socket.onclose = null;
    socket.close();
  };
});

const probeServer = fromPromise(async () => {
  const token = readToken();
  await api('serverGet', {}).catch((error: unknown) => {
    // The error does not apply if the token changed during the request, as it does when this page rotates it.
    if (readToken() === token) throw error;
  });
});

/** Sends `retry` when a login link is opened in this tab or another. */
const credentialsListener = fromCallback(({ sendBack }) => {
  const controller = new AbortController();
  const retry = () => sendBack({ type: 'retry' });
  addEventListener('hashchange', retry, controller);
  addEventListener('storage', ({ key }) => key === TOKEN_KEY && retry(), controller);
  return () => controller.abort();
});

export const connectionMachine = setup({
  types: {
    context: {} as { failureCount: number; error: unknown },
    events: {} as { type: 'hello' } | { type: 'lost' } | { type: 'retry' },
  },
  actors: {
    stream,
    credentialsListener,
    exchangeLoginCode: fromPromise(async () => saveToken((await api('login', { code: readLoginCode() ?? '' })).token)),
    probeServer,
  },
  guards: {
    isUnauthorized: (_, error: unknown) =>
      error instanceof AppError && (error.code === 'UNAUTHORIZED' || error.code === 'FOREIGN_ORIGIN'),
    hasCode: () => readLoginCode() !== null,
    hasToken: () => readToken() !== null,
  },
  actions: {
    clearLoginCode,
    setError: assign((_, error: unknown) => ({ error })),
    incrementFailureCount: assign({ failureCount: ({ context }) => context.failureCount + 1 }),
    resetFailures: assign({ failureCount: 0, error: null }),
  },
  delays: {
    retryDelay: ({ context }) => Math.min(FIRST_RETRY_MS * 2 ** (context.failureCount - 1), MAX_RETRY_MS),
    helloTimeout: HELLO_TIMEOUT_MS,
  },
}).createMachine({
  id: 'connection',
  context: { failureCount: 0, error: null },
  initial: 'starting',
  states: {
    starting: {
      description: 'Selects the credential: a login code in the URL, a stored token, or none.',
      always: [{ guard: 'hasCode', target: 'signingIn' }, { guard: 'hasToken', target: 'streaming' }, 'signedOut'],
    },
    signingIn: {
      description:
        'Exchanges the login code for the token. If the code is consumed, a stored token may still be valid.',
      invoke: {
        src: 'exchangeLoginCode',
        onDone: { target: 'streaming', actions: 'clearLoginCode' },
        onError: [
          {
            guard: { type: 'isUnauthorized', params: getEventError },
            target: 'starting',
            actions: ['clearLoginCode', { type: 'setError', params: getEventError }],
          },
          { target: 'offline' },
        ],
      },
    },
    streaming: {
      description: 'Holds the stream on which the server pushes its state.',
      invoke: { src: 'stream' },
      on: { lost: 'probing' },
      initial: 'connecting',
      states: {
        connecting: {
          description: 'Waits for the first push.',
          on: { hello: 'online' },
          after: { helloTimeout: '#connection.offline' },
        },
        online: { description: 'What the page shows is current.', entry: 'resetFailures' },
      },
    },
    probing: {
      description:
        'A WebSocket error has no cause, so an HTTP request distinguishes a bad token from a stopped server.',
      invoke: {
        src: 'probeServer',
        onDone: 'offline',
        onError: [
          {
            guard: { type: 'isUnauthorized', params: getEventError },
            target: 'signedOut',
            actions: { type: 'setError', params: getEventError },
          },
          { target: 'offline' },
        ],
      },
      after: { helloTimeout: 'offline' },
    },
    offline: {
      description: 'The server is unreachable. Retries after `retryDelay`.',
      entry: 'incrementFailureCount',
      after: { retryDelay: 'starting' },
    },
    signedOut: {
      description: 'Waits for a new login link.',
      invoke: { src: 'credentialsListener' },
      on: { retry: 'starting' },
    },
  },
});
