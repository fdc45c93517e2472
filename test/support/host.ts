import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import type { Launch } from '#protocol/host';
import { HostClient, type HostClientEvent } from '../../apps/server/host/client.ts';
import { createTempDirectory } from './temp-directory.ts';
import { TestViewer } from './viewer.ts';

/** Returns false for a zombie, because PID 1 of a container may never reap it. */
export function isRunning(pid: number) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** Simulates a server: a Session Host client that records events, and an HTTP listener for viewers. */
async function createServerFixture(dataDirectory: string, cwd: string) {
  const events: HostClientEvent[] = [];
  const client = new HostClient(dataDirectory, (event) => events.push(event));
  const viewerServer = createServer().on('upgrade', (request) => client.attach(request.url!.slice(1), request));
  await once(viewerServer.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    client.close();
    viewerServer.close();
  });

  const createLaunchSpec = (command: string, args: string[], options = {}): Launch => ({
    id: randomUUID(),
    intent: 'test',
    command,
    args,
    cwd,
    env: { PATH: process.env.PATH!, LANG: 'C.UTF-8' },
    watch: true,
    ...options,
  });

  async function startSession(launch: Launch) {
    const result = await client.launch(launch);
    if (result.outcome !== 'started') throw new Error(JSON.stringify(result));

    const { id } = launch;
    const listEvents = (type: string) => events.filter((event) => event.type === type && event.id === id);
    const readText = async () => (await client.readScreen(id))!.lines.join('\n').trimEnd();
    return {
      id,
      launch,
      pid: result.pid,
      events: listEvents,
      text: readText,
      waitForScreenText: (expected: string | RegExp) => expect.poll(readText).toMatch(expected),
      exit: async () => {
        await expect.poll(() => listEvents('exit')).not.toEqual([]);
        return listEvents('exit')[0];
      },
    };
  }

  return {
    client,
    events,
    createLaunchSpec,
    startShell: (script: string, options = {}) => startSession(createLaunchSpec('sh', ['-c', script], options)),
    startNode: (script: string, options = {}) =>
      startSession(createLaunchSpec(process.execPath, ['-e', script], options)),
    createViewer: (id: string, options = {}) =>
      new TestViewer(`ws://127.0.0.1:${viewerServer.address().port}/${id}`, 'secret', options),
  };
}

/** A data directory for one test. Its host and every Session end with the test. */
export async function createHostFixture() {
  const tempDirectory = createTempDirectory();
  const dataDirectory = join(tempDirectory.path, 'data');
  onTestFinished(async () => {
    await new HostClient(dataDirectory, () => {}).shutdown().finally(tempDirectory.remove);
  });

  const newServer = () => createServerFixture(dataDirectory, tempDirectory.path);
  return { dataDirectory, cwd: tempDirectory.path, createServerFixture: newServer, ...(await newServer()) };
}

/** A script that sets raw mode, prints `ready`, and then echoes each input chunk as JSON. */
export const keyRecorder = `
  process.stdin.setRawMode(true).setEncoding('utf8');
  process.stdout.write('ready\\r\\n');
  process.stdin.on('data', (keys) => {
    require('fs').appendFileSync('keys', keys);
    process.stdout.write(JSON.stringify(keys).slice(1, -1));
  });`;
