/** HTTP and WebSockets to a remote server, over its forwarded socket. The only holder of its token. */
import { Agent, request, type IncomingMessage } from 'node:http';
import { connect } from 'node:net';
import { WebSocket } from 'ws';
import type { ErrorCode } from '#machines/error-catalog';
import { AppError } from '#protocol/errors';
import { operations, type Operation } from '#protocol/operations';
import type { OperationId } from '#protocol/routes';
import { createClient, type Transport } from '#shared/api-client';
import { ErrorResponse } from '../http/route.ts';
import { createInvalidReplyError, parseJson } from './validation.ts';

const MIB = 1024 * 1024;

/** Several times the largest diff, or the snapshot of a full scrollback. */
const MAX_REPLY_BYTES = 64 * MIB;

/** As much as `tandem replay` reads. */
const MAX_EXPORT_BYTES = 256 * MIB;

/** Below the remote server's keep-alive timeout, so that no request is written to a socket that it is closing. */
const IDLE_SOCKET_TIMEOUT_MS = 30_000;

const HANDSHAKE_TIMEOUT_MS = 30_000;

/** Clients take these to be about this server: the page signs out, and `tandem run` starts another server. */
const localErrorCodes = new Set<ErrorCode>(['UNAUTHORIZED', 'FOREIGN_ORIGIN', 'SERVER_DOWN', 'SERVER_SILENT']);

interface Options {
  machine: string;
  socketPath: string;
  token: string;
  /** Aborts when the link is lost. */
  signal: AbortSignal;
  /** Called if the forwarded socket is gone, as after a cleanup of temporary files. */
  onSocketLost: () => void;
}

export class RemoteClient {
  readonly #options: Options;
  readonly #agent = new Agent({ keepAlive: true, timeout: IDLE_SOCKET_TIMEOUT_MS });

  constructor(options: Options) {
    this.#options = options;
    options.signal.addEventListener('abort', () => this.#agent.destroy());
  }

  /** Sends operation `id` once, and returns its validated result. */
  call(id: OperationId, input: object): Promise<unknown> {
    const client = createClient((message) => this.#exchange(id, message));
    return (client as (id: OperationId, input: object) => Promise<unknown>)(id, input);
  }

  openWebSocket(path: string): WebSocket {
    const { socketPath, token, signal } = this.#options;
    const socket = new WebSocket(`ws://localhost${path}`, {
      createConnection: () => connect(socketPath),
      headers: { authorization: `Bearer ${token}` },
      handshakeTimeout: HANDSHAKE_TIMEOUT_MS,
      maxPayload: MAX_REPLY_BYTES,
      perMessageDeflate: false,
    });
    const terminate = () => socket.terminate();
    signal.addEventListener('abort', terminate);
    return socket.on('error', terminate).once('close', () => signal.removeEventListener('abort', terminate));
  }

  async #exchange(id: OperationId, message: Parameters<Transport>[0]) {
    const { machine, onSocketLost } = this.#options;
    const { output }: Operation = operations[id];
    try {
      const response = await this.#sendRequest(message);
      const text = await this.#readBody(response, id === 'workspaceTaskExport' ? MAX_EXPORT_BYTES : MAX_REPLY_BYTES);
      if (response.statusCode === 200) return { ok: true, json: parseJson(machine, output, text) };
      const json = parseJson(machine, ErrorResponse, text);
      if (localErrorCodes.has(json.error.code)) throw createInvalidReplyError(machine, `the error ${json.error.code}`);
      return { ok: false, json };
    } catch (error) {
      const wasSent = (error as NodeJS.ErrnoException).syscall !== 'connect';
      if (!wasSent) onSocketLost();
      const failure =
        error instanceof AppError ? error : new AppError('MACHINE_UNREACHABLE', `The link to ${machine} was lost.`);
      if (message.method === 'GET' || !wasSent) throw failure;
      throw new AppError(
        'MACHINE_OUTCOME_UNKNOWN',
        `${failure.detail} The action was sent, and its outcome is unknown.`,
      );
    }
  }

  #sendRequest({ method, path, body = '' }: Parameters<Transport>[0]): Promise<IncomingMessage> {
    const { socketPath, token, signal } = this.#options;
    const headers = {
      authorization: `Bearer ${token}`,
      'content-type': 'application/json',
      'content-length': Buffer.byteLength(body),
    };
    return new Promise((resolve, reject) => {
      request({ socketPath, method, path, headers, agent: this.#agent, signal }, resolve)
        .on('error', reject)
        .on('close', () => reject(new Error('The connection closed without a response.')))
        .end(body);
    });
  }

  async #readBody(response: IncomingMessage, maxBytes: number): Promise<string> {
    const chunks: Buffer[] = [];
    let byteCount = 0;
    for await (const chunk of response as AsyncIterable<Buffer>) {
      byteCount += chunk.length;
      if (byteCount > maxBytes)
        throw createInvalidReplyError(this.#options.machine, `it is larger than ${maxBytes / MIB} MiB`);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks).toString();
  }
}
