import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isLockHeld, acquireLock } from '#shared/node/lock';
import { getSocketPath } from '#shared/node/paths';
import { isRunning } from '../support/host.ts';
import { listPids, createReadyPair } from '../support/pair.ts';
import { startTestTandem } from '../support/running.ts';

test('removed sockets, locks and server.json are restored, a report is accepted, and no agent exits', async () => {
  const tandem = await startTestTandem();
  const pair = await createReadyPair(tandem);
  await pair.dispatch();
  const lockFiles = ['host.lock', 'server.lock'].map((name) => join(tandem.dataDirectory, name));
  const paths = [
    ...lockFiles,
    getSocketPath(tandem.dataDirectory, 'host'),
    getSocketPath(tandem.dataDirectory, 'agents'),
    join(tandem.dataDirectory, 'server.json'),
  ];

  for (const path of paths) rmSync(path);
  await expect.poll(() => paths.filter((path) => !existsSync(path))).toEqual([]);
  await expect.poll(() => lockFiles.map(isLockHeld)).toEqual([true, true]);
  expect(await pair.report()).toMatchObject({ status: 'DONE' });
  expect((await pair.getTask()).state).toBe('READY');
  expect(listPids(pair.first).map(isRunning)).toEqual([true, true]);
});

test('a server whose removed lock was taken by another process exits, and leaves server.json', async () => {
  const tandem = await startTestTandem();
  const { pid } = tandem.readAddress();
  const lockFile = join(tandem.dataDirectory, 'server.lock');
  process.kill(pid, 'SIGSTOP');
  rmSync(lockFile);
  const lock = acquireLock(lockFile);
  onTestFinished(() => lock?.release());
  process.kill(pid, 'SIGCONT');

  expect(lock).toBeDefined();
  await expect.poll(() => isRunning(pid)).toBe(false);
  expect(existsSync(join(tandem.dataDirectory, 'server.json'))).toBe(true);
});
