import { cpSync, existsSync, linkSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { getBuiltFilePath } from '../../apps/server/installation.ts';
import { withDatabase } from '../support/database.ts';
import { getCliErrorCode, createReadyPair } from '../support/pair.ts';
import { createTestTandem, startTestTandem } from '../support/running.ts';

/** Installs a copy of the build over any earlier copy, and returns its `dist`. */
function installCopy(tandem) {
  const root = join(tandem.rootDirectory, 'installation');
  rmSync(root, { recursive: true, force: true });
  cpSync(getBuiltFilePath(''), join(root, 'dist'), { recursive: true });
  writeFileSync(join(root, 'package.json'), '{ "type": "module" }');
  symlinkSync(getBuiltFilePath('../node_modules'), join(root, 'node_modules'));
  return join(root, 'dist');
}

test('an MCP helper whose files are deleted still queues a report', async () => {
  const tandem = await startTestTandem();
  const pair = await createReadyPair(tandem);
  await pair.dispatch();
  const dist = installCopy(tandem);
  const client = new Client({ name: 'test', version: '1' });
  onTestFinished(() => client.close());
  const args = [join(dist, 'workspace-message.js'), 'mcp'];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, env: pair.getCredentials('executor') }),
  );

  rmSync(dist, { recursive: true });
  await tandem.kill('SIGTERM');
  const result = await client.callTool({ name: 'report', arguments: { round: 'round-1', status: 'done' } });
  expect(result.content).toMatchObject([{ text: expect.stringContaining('queued') }]);

  await tandem.start();
  await pair.waitUntil('DONE');
  await expect.poll(() => readdirSync(join(tandem.dataDirectory, 'reports'))).toEqual([]);
});

test('`tandem` replaces the server after a reinstall or a move, and a host without files runs new Tasks', async () => {
  const tandem = createTestTandem();
  const dist = installCopy(tandem);
  const program = join(dist, 'tandem.js');
  await tandem.start({ program });
  const pair = await createReadyPair(tandem);
  const first = await tandem.api('serverGet', {});

  installCopy(tandem);
  await tandem.start({ program });
  const second = tandem.readAddress();
  expect(second.pid).not.toBe(first.pid);

  rmSync(join(dist, '..'), { recursive: true });
  const headers = { authorization: `Bearer ${second.token}` };
  expect((await fetch(`${second.url}/api/openapi.json`, { headers })).status).toBe(200);
  await tandem.start();
  const third = await tandem.api('serverGet', {});
  expect(third.pid).not.toBe(second.pid);
  expect(third.host).toEqual(first.host);
  expect(await pair.getTask()).toMatchObject({ state: 'READY', slots: pair.first.slots });

  const newPair = await createReadyPair(tandem);
  await newPair.dispatch();
  expect(await newPair.executor.call('report', { round: 'round-1', status: 'done' })).toMatchObject({ refused: false });

  await tandem.runCliJson('--port', '0', '--no-open');
  expect(tandem.readAddress().pid).toBe(third.pid);
});

test('`tandem` replaces a server that runs on another Node.js', async () => {
  const tandem = createTestTandem();
  const node = join(tandem.rootDirectory, 'node');
  try {
    linkSync(process.execPath, node);
  } catch {
    cpSync(process.execPath, node);
  }
  // A dynamically linked Node.js finds its libraries relative to itself.
  await tandem.start({ node, env: { LD_LIBRARY_PATH: join(process.execPath, '../../lib') } });
  const { pid } = tandem.readAddress();
  await tandem.start();
  expect(tandem.readAddress().pid).not.toBe(pid);
});

test("a downgrade that can't read the database leaves the server running", async () => {
  const tandem = createTestTandem();
  await tandem.start({ program: join(installCopy(tandem), 'tandem.js') });
  withDatabase(tandem, (database) => database.exec('PRAGMA user_version = 99'));

  expect(await getCliErrorCode(tandem, '--port', '0', '--no-open')).toBe('DATABASE_TOO_NEW');
  expect([tandem.isServing(), existsSync(join(tandem.dataDirectory, 'server.json'))]).toEqual([true, true]);
});
