/** A read-only client of one opencode process's HTTP API. */
import { once } from 'node:events';
import { Agent, get, type IncomingMessage } from 'node:http';
import { createInterface } from 'node:readline';
import type * as z from 'zod';
import type { ServerAddress } from './server-options.ts';

/** opencode sends a heartbeat on its event stream every 10 s. */
const IDLE_TIMEOUT_MS = 30_000;

/** A page of messages includes their tool results and images. */
const MAX_RESPONSE_BYTES = 64 * 1024 * 1024;

export class ApiClient {
  readonly #address: ServerAddress;
  /** Unlike the global agent, it never uses a proxy. */
  readonly #agent = new Agent();

  constructor(address: ServerAddress) {
    this.#address = address;
  }

  /** `body` is undefined for status 404. `nextCursor` is the `before` parameter of the next page. */
  async getJson<Schema extends z.ZodType>(path: string, schema: Schema) {
    const response = await this.#sendRequest(path);
    const chunks: Buffer[] = [];
    let byteCount = 0;
    for await (const chunk of response as AsyncIterable<Buffer>) {
      byteCount += chunk.length;
      if (byteCount > MAX_RESPONSE_BYTES)
        throw new Error(`GET ${path} returned more than ${MAX_RESPONSE_BYTES} bytes.`);
      chunks.push(chunk);
    }
    const body = response.statusCode === 404 ? undefined : schema.parse(JSON.parse(Buffer.concat(chunks).toString()));
    return { body, nextCursor: response.headers['x-next-cursor']?.toString() };
  }

  /** Resolves once the stream is open. `onData` gets the text of each event. */
  async subscribe(onData: (data: string) => void, onClose: () => void): Promise<void> {
    const response = await this.#sendRequest('/event');
    response.once('close', onClose);
    createInterface({ input: response })
      .on('line', (line) => line.startsWith('data:') && onData(line.slice('data:'.length)))
      .on('error', () => response.destroy());
  }

  close(): void {
    this.#agent.destroy();
  }

  async #sendRequest(path: string): Promise<IncomingMessage> {
    const { host, port, username, password } = this.#address;
    const request = get({
      host,
      port,
      path,
      auth: `${username}:${password}`,
      agent: this.#agent,
      timeout: IDLE_TIMEOUT_MS,
    });
    request.on('timeout', () => request.destroy(new Error(`GET ${path} timed out after ${IDLE_TIMEOUT_MS} ms.`)));
    // A later error also destroys the response, whose consumer handles it.
    request.on('error', () => {});
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    if (response.statusCode === 200 || response.statusCode === 404) return response;
    response.destroy();
    throw new Error(`GET ${path} returned status ${response.statusCode}.`);
  }
}
