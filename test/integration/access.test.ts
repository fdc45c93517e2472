import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { operations } from '#protocol/operations';
import { getRoute } from '#protocol/routes';
import { createPairDriver, listPids, createReadyPair, getErrorCode } from '../support/pair.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';
import { followStream } from '../support/stream.ts';

const tandem = createSharedTandem();
const { api } = tandem;

const createAuthHeaders = () => ({ authorization: `Bearer ${tandem.readAddress().token}` });
const upgrade = {
  connection: 'Upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': '13',
  'sec-websocket-key': Buffer.alloc(16).toString('base64'),
};

/** Sends a request to this test's own server, regardless of the host in `headers`. */
function sendRequest(path, headers = {}, method = 'GET') {
  return new Promise((resolve, reject) => {
    request(tandem.readAddress().url + path, { method, headers, agent: false }, (response) =>
      resolve(response.resume()),
    )
      .on('upgrade', (response, socket) => resolve(socket.destroy() && response))
      .on('error', reject)
      .end();
  });
}

/** Returns the HTTP status codes of an API call, the stream and a terminal connection. */
async function getStatusCodes(headers) {
  const responses = await Promise.all([
    sendRequest('/api/tasks', headers),
    sendRequest('/api/stream', { ...upgrade, ...headers }),
    sendRequest('/api/sessions/any/terminal', { ...upgrade, ...headers }),
  ]);
  return responses.map(({ statusCode }) => statusCode);
}

const admitted = [200, 101, 101];

describe('HTTP and both WebSockets', () => {
  test.each([
    ['a foreign Origin', () => ({ origin: 'http://foreign.invalid' })],
    ['a foreign Host', (port) => ({ host: `foreign.invalid:${port}` })],
    [
      'a matching foreign Host and Origin',
      (port) => ({ host: `a.invalid:${port}`, origin: `http://a.invalid:${port}` }),
    ],
    ['a name that only starts like ours', (port) => ({ host: `127.0.0.1.invalid:${port}` })],
    ['the Origin of another port on this machine', (port) => ({ origin: `http://127.0.0.1:${port + 1}` })],
    ['a null Origin', () => ({ origin: 'null' })],
  ])('refuse %s, even with the token', async (_, headersFor) => {
    const headers = headersFor(Number(new URL(tandem.readAddress().url).port));
    expect(await getStatusCodes({ ...createAuthHeaders(), ...headers })).toEqual([403, 403, 403]);
  });

  test('need the token, from their own Origin too, and take it from no cookie', async () => {
    const { url, token } = tandem.readAddress();
    expect(await getStatusCodes({ ...createAuthHeaders(), origin: url })).toEqual(admitted);
    for (const headers of [{}, { origin: url }, { authorization: `Bearer ${token}x` }, { cookie: `token=${token}` }]) {
      expect(await getStatusCodes(headers)).toEqual([401, 401, 401]);
    }
  });

  test('admit a forwarded port, and a proxy once its origin is in the settings', async () => {
    expect(
      await getStatusCodes({ ...createAuthHeaders(), host: 'localhost:9000', origin: 'http://localhost:9000' }),
    ).toEqual(admitted);

    const proxied = { ...createAuthHeaders(), host: 'tandem.invalid', origin: 'https://tandem.invalid' };
    expect(await getStatusCodes(proxied)).toEqual([403, 403, 403]);
    tandem.configure({ origins: ['https://Tandem.invalid/'] });
    expect(await getStatusCodes(proxied)).toEqual(admitted);
  });
});

test('no operation but the login answers without the token', async () => {
  const all = [...Object.keys(operations).map(getRoute), { method: 'GET', path: '/api/openapi.json' }];
  const open = [];
  for (const { method, path } of all) if ((await sendRequest(path, {}, method)).statusCode !== 401) open.push(path);
  expect(open).toEqual(['/api/login']);
});

// Only Linux lists its sockets in a file.
test.runIf(process.platform === 'linux')('the server and the receiver of logs listen on loopback only', async () => {
  const pair = await createReadyPair(tandem);
  const logPort = /127\.0\.0\.1:(\d+)/.exec(pair.listLaunches('planner')[0].argv.join(' '))[1];
  const listening = readFileSync('/proc/net/tcp', 'utf8');

  for (const port of [new URL(tandem.readAddress().url).port, logPort]) {
    const hex = Number(port).toString(16).toUpperCase().padStart(4, '0');
    expect(listening).toContain(` 0100007F:${hex} 00000000:0000 0A `);
  }
});

test('a link carries a code that gives the token once, and the page may load nothing from elsewhere', async () => {
  const { token, url } = tandem.readAddress();
  const { link } = await tandem.runCliJson('--no-open');
  expect(link).not.toContain(token);
  const code = new URLSearchParams(new URL(link).hash.slice(1)).get('code');
  expect(await getStatusCodes({ authorization: `Bearer ${code}` })).toEqual([401, 401, 401]);

  const headers = { 'content-type': 'application/json', origin: url };
  const response = await fetch(`${url}/api/login`, { method: 'POST', headers, body: JSON.stringify({ code }) });
  expect(await response.json()).toEqual({ token });
  expect([...response.headers.keys()].filter((name) => /cookie|access-control/.test(name))).toEqual([]);
  expect(await getErrorCode(api('login', { code }))).toBe('UNAUTHORIZED');

  const policy = (await sendRequest('/')).headers['content-security-policy'];
  expect(policy).toMatch(/^default-src 'self';.*frame-ancestors 'none'/);
  expect(policy).not.toMatch(/https?:|\*/);
});

test('a new token ends the old one, its open connections and its unused links', async () => {
  const [old, { socket }, { link }] = [createAuthHeaders(), await followStream(tandem), await api('linkCreate', {})];
  await Promise.all([once(socket, 'close'), tandem.runCliJson('token', 'rotate')]);

  expect(await getStatusCodes(old)).toEqual([401, 401, 401]);
  expect(await getErrorCode(api('login', { code: link.split('code=')[1] }))).toBe('UNAUTHORIZED');
  expect(await getStatusCodes(createAuthHeaders())).toEqual(admitted);
});

test("the data directory is private, and no secret is in a file, an answer or a process's arguments", async () => {
  const keys = { inShell: 'key-from-the-shell', inSettings: 'key-from-the-settings' };
  const { codex } = tandem.scripted.agents;
  tandem.configure({ agents: { codex: { ...codex, env: { ...codex.env, SOME_KEY: keys.inSettings } } } });
  const { stdout } = await tandem.runCli(['task', 'new', '--json'], { env: { OTHER_KEY: keys.inShell } });
  const pair = createPairDriver(tandem, JSON.parse(stdout).id);
  const task = await pair.waitUntilIdle();
  expect(pair.listLaunches('planner')[0].env).toMatchObject({ SOME_KEY: keys.inSettings, OTHER_KEY: keys.inShell });

  const [planner, executor] = ['planner', 'executor'].map((slot) => pair.getCredentials(slot).TANDEM_SECRET);
  const { token, pid } = tandem.readAddress();
  const secrets = [token, planner, executor, ...Object.values(keys)];
  const findLeakedSecrets = (text) => secrets.filter((secret) => text.includes(secret));
  await pair.planner.call('dispatch', { instruction: 'Work.' });

  const errors = [
    await tandem.runHelper(['status'], { env: { ...pair.getCredentials('planner'), TANDEM_SECRET: executor } }),
    await tandem.runHelper(['status'], { env: { ...pair.getCredentials('planner'), TANDEM_SLOT: 'nobody' } }),
    await tandem.runCli(['task', 'reopen', pair.id, '--conversation', token]),
  ];
  expect(errors.map(({ code }) => code)).toEqual([1, 1, 1]);
  const reads = ['Get', 'Timeline', 'Export', 'Log', 'Inspect'].map((read) => pair.runAction(read));
  expect(findLeakedSecrets(JSON.stringify([errors, await Promise.all([...reads, api('serverGet', {})])]))).toEqual([]);

  const parents = [pid, (await api('serverGet', {})).host.pid, ...listPids(task)];
  const ours = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) =>
      line
        .trim()
        .split(/\s+/, 2)
        .some((id) => parents.includes(Number(id))),
    );
  expect(ours.join('\n')).toMatch(/workspace-message\.js mcp/);
  expect(findLeakedSecrets(ours.join('\n'))).toEqual([]);

  const getFileMode = (name) => statSync(join(tandem.dataDirectory, name)).mode & 0o777;
  expect(getFileMode('.')).toBe(0o700);
  const guarded = ['server.json', 'token', 'key', 'tandem.db', 'tandem.db-wal', 'host.sock', 'agents.sock'];
  expect(guarded.filter((name) => getFileMode(name) !== 0o600)).toEqual([]);
  const holders = readdirSync(tandem.dataDirectory, { recursive: true }).filter((name) => {
    const path = join(tandem.dataDirectory, name);
    return (
      !name.startsWith('scratch') &&
      statSync(path, { throwIfNoEntry: false })?.isFile() &&
      findLeakedSecrets(readFileSync(path)).length > 0
    );
  });
  expect(new Set(holders)).toEqual(new Set(['config.json', 'server.json', 'token']));
});
