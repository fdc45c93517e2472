import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTestTandem, startTestTandem } from '../support/running.ts';

test('an export holds no text and no secret, and replays without a server to the same state', async () => {
  const tandem = await startTestTandem();
  const step = { instruction: 'private instruction', report: 'private report', review: 'private review' };
  tandem.scripted.setBehaviour('all', { auto: [step] });
  const { id } = await tandem.createTask({ title: 'private title', prompt: 'private request' });
  await tandem.waitUntil(id, 'APPROVED');
  await tandem.kill();
  await tandem.start();
  await tandem.runCli(['task', 'reopen', id, '--conversation', 'private key']);
  await tandem.api('workspaceTaskRestart', { id }).catch(() => {});

  const { stdout: file } = await tandem.runCli(['task', 'export', id.slice(0, 5)]);
  const secrets = tandem.scripted.listEntries('launch').map(({ env }) => env.TANDEM_SECRET);
  for (const hidden of ['private', tandem.rootDirectory, tandem.readAddress().token, ...secrets])
    expect(file).not.toContain(hidden);

  await tandem.kill();
  // As an editor might save it.
  writeFileSync(
    join(tandem.homeDirectory, '日志 1.json'),
    `\uFEFF${JSON.stringify(JSON.parse(file), null, 2).replaceAll('\n', '\r\n')}`,
  );
  const { code, stdout } = await tandem.runCli(['replay', '~/日志 1.json']);
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /status\.open\.reviewing → status\.ended\.approved[^]*server\.restarted[^]*refused: RESTART_BOUND \[holdsConversation\]/,
  );
  expect(stdout).toMatch(/Replayed \d+ entries to READY, as recorded\.\n$/);

  const altered = await tandem.runCli(['replay', '-'], {
    input: file.replace('"status":"done"', '"status":"failed"'),
  });
  expect(altered).toMatchObject({ code: 1, stdout: expect.stringContaining('differs from the record at entry') });
});

test('replay names the cause when a file is missing or is no log', async () => {
  const tandem = createTestTandem();
  writeFileSync(join(tandem.repository, 'other.json'), '{ "id": "a Task" }');
  const createExpectedError = (cause) => ({ error: { code: 'LOG_INVALID', message: expect.stringContaining(cause) } });

  expect(await tandem.runCliJson('replay', 'missing.json')).toMatchObject(createExpectedError('no such file'));
  expect(await tandem.runCliJson('replay', 'README.md')).toMatchObject(createExpectedError('not JSON'));
  expect(await tandem.runCliJson('replay', 'other.json')).toMatchObject(createExpectedError('format'));
});

test('a screen is shown with the verdict of each rule, and is written nowhere', async () => {
  const tandem = await startTestTandem();
  const { id } = await tandem.createReadyTask();
  const executor = tandem.scripted.getAgent(id, 'executor');
  await executor.say('Your code is WXYZ-1234');
  await executor.show('trust');
  await tandem.waitUntil(id, ({ why }) => why.code === 'trust');

  const { screen, rules } = await tandem.api('slotEvidence', { id, slot: 'executor' });
  expect(screen.lines.join('\n')).toContain('WXYZ-1234');
  expect(rules.find(({ evidence }) => evidence !== null)).toMatchObject({ dialog: 'trust' });
  expect(rules.find(({ kind }) => kind === 'idle')).toMatchObject({ evidence: null });

  const files = readdirSync(tandem.dataDirectory, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  expect(files.map(({ name }) => name)).toContain('tandem.db');
  expect(files.filter((file) => readFileSync(join(file.parentPath, file.name)).includes('WXYZ-1234'))).toEqual([]);
});
