/** Connects this process's standard input and output to a Session's terminal. */
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { AppError } from '#protocol/errors';
import { MAX_COLUMNS, MAX_ROWS } from '#protocol/limits';
import { NO_SUCH_TERMINAL } from '#protocol/routes';
import type { TerminalMessage, ViewerMessage } from '#protocol/terminal';
import { getDataDirectory } from '#shared/node/paths';
import type { ServerAddress } from '#shared/node/server-file';
import { findLiveAddress } from './connection.ts';
import { parseTerminalInput } from './terminal-input.ts';

/** Covers a restart of the server, which the Session survives. */
const RECONNECT_TIMEOUT_MS = 30_000;
const RECONNECT_INTERVAL_MS = 250;

const END_OF_FILE_KEY = Buffer.from('\x04');

/** The key is repeated, because a PTY discards it when a line editor switches to raw mode. */
const END_OF_FILE_INTERVAL_MS = 200;

/**
 * Undoes the modes that a program may have left on: application keys, the alternate screen, mouse and focus reports,
 * bracketed paste, the extended keyboard encodings, margins, a hidden cursor and attributes. The cursor does not move.
 */
const RESTORE_MODES = '\x1b[?1;47;1000;1002;1003;1004;1006;2004l\x1b>\x1b[=0u\x1b[>4m\x1b7\x1b[r\x1b8\x1b[?25h\x1b[m';

interface Attachment {
  sessionId: string;
  /** Whether the end of piped input is sent as Ctrl-D, which ends a shell. */
  sendsEndOfFile: boolean;
}

type Outcome = 'ended' | 'detached';

const { stdin, stdout } = process;

/** Resolves with `disconnected` if the connection closed after it had opened, and with `unreachable` if it never opened. */
function runConnection({ url, token }: ServerAddress, { sessionId, sendsEndOfFile }: Attachment) {
  const { promise, resolve } = Promise.withResolvers<Outcome | 'disconnected' | 'unreachable'>();
  const socket = new WebSocket(`${url}/api/sessions/${sessionId}/terminal`, {
    headers: { authorization: `Bearer ${token}` },
    handshakeTimeout: RECONNECT_TIMEOUT_MS,
  });
  const sendMessage = (message: ViewerMessage) => socket.send(JSON.stringify(message));
  const clampSize = (size: number, max: number) => Math.min(Math.max(size, 2), max);
  let hasOpened = false;

  function sendSize(): void {
    // A pipe has no size, and a PTY reports 0 until one is set.
    if (!stdout.columns) return;
    const size = { columns: clampSize(stdout.columns, MAX_COLUMNS), rows: clampSize(stdout.rows, MAX_ROWS) };
    sendMessage({ type: 'show', ...size, resumed: false });
  }
  function handleInput(chunk: Buffer): void {
    const { input, isDetachRequested } = stdin.isTTY
      ? parseTerminalInput(chunk)
      : { input: chunk, isDetachRequested: false };
    if (input.length > 0) socket.send(input);
    if (isDetachRequested) resolve('detached');
  }
  const endOfFileTimer = setInterval(() => {
    if (hasOpened && sendsEndOfFile && stdin.readableEnded) socket.send(END_OF_FILE_KEY);
  }, END_OF_FILE_INTERVAL_MS);

  socket.on('open', () => {
    hasOpened = true;
    sendSize();
    stdout.on('resize', sendSize);
    stdin.on('data', handleInput).resume();
  });
  socket.on('message', (data: Buffer, isBinary) => {
    if (isBinary) stdout.write(data, () => sendMessage({ type: 'ack', bytes: data.length }));
    else if ((JSON.parse(data.toString()) as TerminalMessage).type === 'ended') resolve('ended');
  });
  // `close` follows every error.
  socket.on('error', () => {});
  socket.on('close', (code) =>
    resolve(code === NO_SUCH_TERMINAL ? 'ended' : hasOpened ? 'disconnected' : 'unreachable'),
  );
  return promise.finally(() => {
    clearInterval(endOfFileTimer);
    stdout.off('resize', sendSize);
    stdin.off('data', handleInput).pause();
    socket.close();
  });
}

/** Input is raw only while connected, so that Ctrl-C ends a wait for the server. */
async function runRawConnection(address: ServerAddress, attachment: Attachment) {
  if (stdin.isTTY) stdin.setRawMode(true);
  try {
    return await runConnection(address, attachment);
  } finally {
    if (stdin.isTTY) stdin.setRawMode(false);
    if (stdout.isTTY) stdout.write(RESTORE_MODES);
  }
}

/** Resolves when the Session has ended, or the user has detached. Throws if the server stays down. */
export async function attachTerminal(attachment: Attachment): Promise<Outcome> {
  let deadline = Date.now() + RECONNECT_TIMEOUT_MS;
  while (Date.now() < deadline) {
    const address = findLiveAddress(getDataDirectory());
    const outcome = address ? await runRawConnection(address, attachment) : 'unreachable';
    if (outcome === 'ended' || outcome === 'detached') return outcome;
    if (outcome === 'disconnected') deadline = Date.now() + RECONNECT_TIMEOUT_MS;
    await sleep(RECONNECT_INTERVAL_MS);
  }
  throw new AppError(
    'SERVER_DOWN',
    `The server was down for ${RECONNECT_TIMEOUT_MS / 1000} s. The shell may still run.`,
  );
}
