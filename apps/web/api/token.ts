/** The token is in localStorage, which is scoped to this port. A cookie would be sent to every port on localhost. */
export const TOKEN_KEY = 'tandem.token';

export const readToken = (): string | null => localStorage.getItem(TOKEN_KEY);

export function saveToken(token: string) {
  localStorage.setItem(TOKEN_KEY, token);
  // The browser dispatches `storage` only to other tabs.
  dispatchEvent(new StorageEvent('storage', { key: TOKEN_KEY }));
}

/** A browser cannot set headers on a WebSocket, so the token is sent as a subprotocol. */
export function openSocket(path: string): WebSocket {
  return new WebSocket(location.origin.replace(/^http/, 'ws') + path, ['tandem', `bearer.${readToken()}`]);
}
