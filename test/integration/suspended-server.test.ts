import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createHttpClient } from '../../apps/cli/http-client.ts';
import { createReadyPair } from '../support/pair.ts';
import { startTestTandem } from '../support/running.ts';

test('every client of a suspended server times out with the cause, and a report lands once', async () => {
  const tandem = await startTestTandem();
  const pair = await createReadyPair(tandem);
  await pair.dispatch();
  const { pid } = tandem.readAddress();

  process.kill(pid, 'SIGSTOP');
  const [report, status, ...commands] = await Promise.all([
    pair.report('done', { summary: 'Added.' }),
    tandem.runHelper(['status'], { env: pair.getCredentials('planner') }),
    tandem.runCliJson('task', 'list'),
    tandem.runCliJson('task', 'wait', pair.id, '--for', 'APPROVED', '--timeout', '2'),
    tandem.runCliJson('--port', '0', '--no-open'),
  ]).finally(() => process.kill(pid, 'SIGCONT'));

  expect(report).toEqual({ queued: true });
  expect(status).toMatchObject({ code: 1, stderr: expect.stringContaining('may be suspended') });
  expect(commands.map(({ error }) => [error.code, error.detail])).toEqual(
    [10, 2, 10].map((seconds) => ['SERVER_SILENT', `The server, process ${pid}, did not answer for ${seconds} s.`]),
  );

  await pair.waitUntil('DONE');
  await expect.poll(() => readdirSync(join(tandem.dataDirectory, 'reports'))).toEqual([]);
  expect((await tandem.getTimeline(pair.id)).filter(({ text }) => text === 'Added.')).toMatchObject([
    { status: 'DONE' },
  ]);
});

test('a request outlasts the timeout for as long as the server answers probes', async () => {
  const timeoutSeconds = 3;
  const responses = [];
  const server = createServer((_, response) => {
    // The first request is held until more probes have arrived than the timeout has seconds.
    if (responses.push(response) > 1) response.end('{}');
    if (responses.length > timeoutSeconds + 1) responses[0].end('{"projects":[]}');
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');

  const address = { url: `http://127.0.0.1:${server.address().port}`, token: '', pid: process.pid };
  expect(await createHttpClient(() => address, timeoutSeconds)('projectList', {})).toEqual({ projects: [] });
});
