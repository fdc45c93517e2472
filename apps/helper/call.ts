import { once } from 'node:events';
import { closeSync, existsSync, openSync } from 'node:fs';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { credentialVariables, type AgentResponse, type ToolResult } from '#protocol/agent-call';
import { getDataDirectory, getSocketPath } from '#shared/node/paths';
import { AppError } from '#protocol/errors';
import { SILENCE_TIMEOUT_SECONDS, startWatchdog } from '#shared/node/watchdog';

export interface Call {
  claims: Record<string, string>;
  tool: string;
  input: unknown;
  thread?: string;
  toolUseId?: string;
  idVariables?: Record<string, string | undefined>;
}

function readCredentials(): Call['claims'] {
  const entries = Object.entries(credentialVariables).map(([claim, variable]): [string, string] => {
    const value = process.env[variable];
    if (!value) throw new AppError('CLAIMS_MISSING', `${variable} is not set, so this process belongs to no Task.`);
    return [claim, value];
  });
  return Object.fromEntries(entries);
}

/** A UUID has 36 characters. A much longer value belongs to another program, and the server would reject it. */
const MAX_ID_LENGTH = 64;

/** The variables in which an agent can pass the id of its Conversation to a child process. */
const readIdVariables = () =>
  Object.fromEntries(
    Object.entries(process.env).filter(
      ([name, value = '']) => /_(THREAD|SESSION)_ID$/.test(name) && value.length <= MAX_ID_LENGTH,
    ),
  );

/** Returns false if the server has revoked the answer, and so types its notice. */
function createReceipt(path: string): boolean {
  try {
    closeSync(openSync(path, 'wx'));
    return true;
  } catch {
    return false;
  }
}

/** Resolves with the last answer to `line` that applies. Rejects only if the connection fails before any answer. */
async function exchangeLine(dataDirectory: string, line: string, signal: AbortSignal): Promise<AgentResponse> {
  // The server checks for the receipt when this side closes.
  const socket = connect({ path: getSocketPath(dataDirectory, 'agents'), signal, allowHalfOpen: true });
  let reply = '';
  socket.setEncoding('utf8').on('data', (chunk: string) => (reply += chunk));
  socket.write(`${line}\n`);
  const [error = new Error('The server closed the connection without an answer.')] = await once(socket, 'end').catch(
    (cause: unknown) => [cause],
  );

  try {
    const responses = reply
      .split('\n')
      .slice(0, -1)
      .map((json) => JSON.parse(json) as AgentResponse);
    const response = responses.findLast(
      (each) => !('receipt' in each && each.receipt) || (!signal.aborted && createReceipt(each.receipt)),
    );
    if (!response) throw error;
    return response;
  } finally {
    socket.destroy();
  }
}

/** How long a killed server may take to be replaced, as by `tandem run` or a service manager. Below the watchdog's timeout. */
const RESTART_TIMEOUT_MS = 8000;
const RECONNECT_INTERVAL_MS = 200;

/** Only a killed server leaves a socket that refuses connections. A call that did not connect is safe to repeat. */
async function exchangeAcrossRestart(dataDirectory: string, line: string, signal: AbortSignal): Promise<AgentResponse> {
  for (let elapsedMs = 0; ; elapsedMs += RECONNECT_INTERVAL_MS) {
    try {
      return await exchangeLine(dataDirectory, line, signal);
    } catch (error) {
      const { syscall, code } = error as NodeJS.ErrnoException;
      const isRestarting = syscall === 'connect' && (code === 'ECONNREFUSED' || elapsedMs > 0);
      if (!isRestarting || elapsedMs >= RESTART_TIMEOUT_MS) throw error;
    }
    await sleep(RECONNECT_INTERVAL_MS);
  }
}

interface CallOptions {
  /** Cancels a call that waits. */
  signal?: AbortSignal;
  /** Whether the call waits for the successor of a server that was killed. */
  awaitsRestart?: boolean;
}

async function sendCall(
  dataDirectory: string,
  call: Call,
  { timeoutSeconds = SILENCE_TIMEOUT_SECONDS, signal, awaitsRestart }: CallOptions & { timeoutSeconds?: number },
): Promise<ToolResult> {
  // The probe is a call without credentials, which a running server rejects immediately.
  using watchdog = startWatchdog((probeSignal) => exchangeLine(dataDirectory, '{}', probeSignal), timeoutSeconds);

  const callSignal = signal ? AbortSignal.any([signal, watchdog.signal]) : watchdog.signal;
  const exchange = awaitsRestart ? exchangeAcrossRestart : exchangeLine;
  const response = await exchange(dataDirectory, JSON.stringify(call), callSignal).catch(
    (error: NodeJS.ErrnoException) => {
      if (watchdog.signal.aborted) {
        throw new AppError(
          'SERVER_DOWN',
          `The server did not answer for ${timeoutSeconds} s, and may be suspended. The call can still take effect when it resumes.`,
        );
      }
      if (error.syscall !== 'connect') {
        throw new AppError(
          'SERVER_DOWN',
          'The server stopped before it answered, so the call may or may not have taken effect.',
        );
      }
      // The data directory persists after the server exits, so if it is missing, a sandbox is hiding it.
      const isDenied = error.code === 'EPERM' || error.code === 'EACCES' || !existsSync(dataDirectory);
      throw new AppError(isDenied ? 'SOCKET_DENIED' : 'SERVER_DOWN');
    },
  );
  if ('error' in response) throw new AppError(response.error.code, response.error.detail, response.error.planner);
  return response;
}

/** Calls a tool as this process's Session. A report or a question that no server answers goes to `saveReport`. */
export async function callTool(
  request: Omit<Call, 'claims' | 'idVariables'>,
  saveReport: (dataDirectory: string, call: Call) => void | Promise<void>,
  options: CallOptions = {},
): Promise<ToolResult> {
  const dataDirectory = getDataDirectory();
  const call = { claims: readCredentials(), ...request };
  const { tool } = call;
  try {
    return await sendCall(dataDirectory, { ...call, idVariables: readIdVariables() }, options);
  } catch (error) {
    if (!(['report', 'ask'].includes(tool) && error instanceof AppError && error.code === 'SERVER_DOWN')) throw error;
  }

  // If a suspended server later reads the original call too, the chart treats the second of the two as a repeat.
  await saveReport(dataDirectory, call);
  // A server that started just now has already drained the spool. Any call makes it drain the spool again.
  await sendCall(dataDirectory, { ...call, tool: 'status', input: {} }, { timeoutSeconds: 1 }).catch(() => {});
  return {
    text: `The server is down or suspended, so your ${tool === 'ask' ? 'question' : 'report'} is queued: it is saved, and lands when the server is back. Do not repeat it.${tool === 'ask' ? ' End your turn now.' : ''}`,
    data: { queued: true },
  };
}
