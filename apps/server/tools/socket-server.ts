import { createServer, type Server, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { AgentResponse, ToolResult } from '#protocol/agent-call';
import { toInvalidInputError } from '#protocol/fields';
import { MAX_REQUEST_BYTES } from '#protocol/limits';
import { listenOnLocalSocket } from '#shared/node/local-socket';
import { AppError } from '#protocol/errors';
import { AgentCall } from '#protocol/tools';
import type { FastifyBaseLogger } from 'fastify';
import { toAppError } from '../errors/to-app-error.ts';

/** The helper's connection, for a call that waits. */
export interface CallConnection {
  /** Sends an answer that applies unless a later one arrives. */
  sendFallback(result: ToolResult): void;
  closed: Promise<void>;
}

interface SocketOptions {
  dataDirectory: string;
  logger: FastifyBaseLogger;
  handleCall: (call: AgentCall, connection: CallConnection) => Promise<AgentResponse>;
}

function parseCall(line: string): AgentCall {
  let json: unknown;
  try {
    json = JSON.parse(line);
  } catch {
    throw new AppError('INVALID_INPUT', 'The tool call is not valid JSON.');
  }
  const { data, error } = AgentCall.safeParse(json);
  if (data) return data;
  throw error.issues[0]?.path[0] === 'claims' ? new AppError('CLAIMS_MISSING') : toInvalidInputError(error);
}

async function handleLine(
  { handleCall, logger }: SocketOptions,
  line: string,
  connection: CallConnection,
): Promise<AgentResponse> {
  try {
    return await handleCall(parseCall(line), connection);
  } catch (error) {
    const { code, detail, planner } = toAppError(error, logger);
    return { error: { code, detail, planner } };
  }
}

/** The local socket on which `workspace-message` calls the tools. */
export async function startToolSocketServer(options: SocketOptions): Promise<Server> {
  const sendResponse = (socket: Socket, body: AgentResponse) => socket.end(`${JSON.stringify(body)}\n`);

  const server = createServer((socket) => {
    socket.on('error', () => socket.destroy());
    const connection: CallConnection = {
      sendFallback: (result) => socket.write(`${JSON.stringify(result)}\n`),
      closed: new Promise((resolve) => socket.once('close', () => resolve())),
    };
    const lines = createInterface({ input: socket });
    lines.on('error', () => socket.destroy());
    lines.once(
      'line',
      (line) => void handleLine(options, line, connection).then((response) => sendResponse(socket, response)),
    );
    socket.on('data', () => {
      if (socket.bytesRead <= MAX_REQUEST_BYTES || socket.writableEnded) return;
      lines.removeAllListeners('line').close();
      sendResponse(socket.resume(), { error: { code: 'TOO_LARGE' } });
    });
  });

  await listenOnLocalSocket(server, options.dataDirectory, 'agents');
  return server;
}
