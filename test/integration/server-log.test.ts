import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createApp } from '../../apps/server/http/app.ts';
import { createTestTandem, startTestTandem } from '../support/running.ts';

const MAX_LOG_BYTES = 1024 * 1024;

test('server.log holds no request, token or text', async () => {
  const tandem = await startTestTandem();
  const { url, token } = tandem.readAddress();
  await tandem.createTask({ prompt: 'private-prompt' });
  for (const path of ['/api/tasks/private-id', '/api/private-route', '/assets/private-file', '/private-%zz'])
    expect((await fetch(url + path, { headers: { authorization: `Bearer ${token}` } })).ok).toBe(false);
  await tandem.kill('SIGTERM');

  const entries = tandem.readLog().trimEnd().split('\n');
  expect(entries.map((line) => JSON.parse(line).msg)).toEqual([
    `Server listening at ${url}`,
    expect.stringContaining(`listens on ${url}.`),
    'Stopped.',
  ]);
});

test('a server.log over its size limit replaces the older file', async () => {
  const tandem = createTestTandem();
  const file = join(tandem.dataDirectory, 'server.log');
  writeFileSync(file, 'x'.repeat(MAX_LOG_BYTES + 1));
  writeFileSync(`${file}.1`, 'oldest');
  await tandem.start();

  expect(statSync(`${file}.1`).size).toBe(MAX_LOG_BYTES + 1);
  expect(tandem.readLog()).toMatch(/^\{"level":"info"/);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test("an unexpected error is logged with its stack, and without its properties or the request's URL", async () => {
  const { dataDirectory } = createTestTandem();
  const app = createApp({ dataDirectory, access: { checkOrigin() {}, checkToken() {} }, ready: Promise.resolve() });
  app.get('/failure', (request) => {
    request.log.error(request.url);
    throw Object.assign(new Error('The child process failed.'), { stdout: 'private-output' });
  });
  const response = await app.inject('/failure?private-query');
  await app.close();

  expect(response.json().error.code).toBe('INTERNAL');
  expect(JSON.parse(readFileSync(join(dataDirectory, 'server.log'), 'utf8'))).toEqual({
    level: 'error',
    time: expect.any(String),
    msg: 'The child process failed.',
    err: expect.stringMatching(/^Error: The child process failed\.\n +at /),
  });
});
