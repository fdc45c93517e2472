import { request, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { createClient, type Client, type Transport } from '#shared/api-client';
import { AppError } from '#protocol/errors';
import { getRoute } from '#protocol/routes';
import type { ServerAddress } from '#shared/node/server-file';
import { SILENCE_TIMEOUT_SECONDS, startWatchdog } from '#shared/node/watchdog';

/** Uses `node:http`: `fetch` takes longer to load than a command takes to run, and times out on slow responses. */
async function sendRequest(
  { url, token }: ServerAddress,
  { method, path, body = '' }: Parameters<Transport>[0],
  signal: AbortSignal,
) {
  const headers = {
    authorization: `Bearer ${token}`,
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(body),
  };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(url + path, { method, headers, agent: false, signal }, resolve)
      .on('error', reject)
      .end(body);
  });
  return { ok: response.statusCode === 200, json: await json(response) };
}

export const startServerWatchdog = (address: ServerAddress, timeoutSeconds: number) =>
  startWatchdog((signal) => sendRequest(address, getRoute('serverGet'), signal), timeoutSeconds);

export const createUnresponsiveError = ({ pid }: ServerAddress, timeoutSeconds: number, consequence = '') =>
  new AppError('SERVER_SILENT', `The server, process ${pid}, did not answer for ${timeoutSeconds} s.${consequence}`);

/** A request may take any time. It fails only when the server answers no probe for `timeoutSeconds`. */
export const createHttpClient = (getAddress: () => ServerAddress, timeoutSeconds = SILENCE_TIMEOUT_SECONDS): Client =>
  createClient(async (message) => {
    const address = getAddress();
    using watchdog = startServerWatchdog(address, timeoutSeconds);
    try {
      return await sendRequest(address, message, watchdog.signal);
    } catch {
      if (!watchdog.signal.aborted) throw new AppError('SERVER_DOWN', `The server at ${address.url} did not answer.`);
      const consequence = message.method === 'GET' ? '' : ' The request can still take effect when it resumes.';
      throw createUnresponsiveError(address, timeoutSeconds, consequence);
    }
  });
