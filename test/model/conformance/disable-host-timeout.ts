// Loaded into the server before its own code. The paths suspend the Session Host to simulate one that is slow, for as
// long as their commands take. The server would reject actions as HOST_UNRESPONSIVE, which the charts do not model and
// test/integration/host-suspended.test.ts covers. So the server sends no `ping` request, and counts no silence.
const { parse } = JSON;
JSON.parse = (...args) => {
  const json = parse(...args);
  if (json?.type === 'hello' && json.capabilities)
    json.capabilities = json.capabilities.filter((name) => name !== 'ping');
  return json;
};

const { setInterval } = globalThis;
globalThis.setInterval = (callback: () => void, ...args) =>
  setInterval(String(callback).includes('#silentSeconds') ? () => {} : callback, ...args);
