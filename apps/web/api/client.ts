import { createClient, type Transport } from '#shared/api-client';
import { AppError } from '#protocol/errors';
import { readToken } from './token.ts';

const sendRequest: Transport = async ({ method, path, body }) => {
  try {
    const headers = { authorization: `Bearer ${readToken()}`, ...(body && { 'content-type': 'application/json' }) };
    const response = await fetch(location.origin + path, { method, headers, body });
    const json: unknown = await response.json();
    return { ok: response.ok, json };
  } catch {
    // The request failed, or a proxy responded with a body that is not JSON.
    throw new AppError('SERVER_DOWN');
  }
};

/** The latest request other than a GET, until its response arrives. */
let pendingMutation: { key: string; response: ReturnType<Transport> } | undefined;

/**
 * Calls an API operation. Every failure is thrown as an `AppError`. A mutation that repeats the pending one shares its
 * response: a second key press can arrive before its button is rendered as busy.
 */
export const api = createClient((request) => {
  if (request.method === 'GET') return sendRequest(request);
  const key = JSON.stringify(request);
  if (pendingMutation?.key === key) return pendingMutation.response;

  const response = sendRequest(request).finally(() => {
    if (pendingMutation?.response === response) pendingMutation = undefined;
  });
  pendingMutation = { key, response };
  return response;
});
