import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { codexVersions, setUpCodex } from '../support/codex.ts';
import { startTestTandem } from '../support/running.ts';

test('the shell helper says that a sandbox is in its way, and not that the server is down', async () => {
  const tandem = await startTestTandem();
  const { id } = await tandem.createReadyTask();
  await tandem.scripted.getAgent(id, 'planner').call('dispatch', { instruction: 'Add a greeting.' });
  await tandem.waitUntil(id, ({ round }) => round.delivery === 'submitted');

  const [{ env }] = tandem.scripted.listEntries('launch', { task: id, slot: 'executor' });
  const report = ['report', '--round', 'round-1', '--status', 'done', '--summary', 'Done.'];
  const { agent } = setUpCodex({
    version: codexVersions[0],
    home: tandem.homeDirectory,
    model: 'http://model.invalid',
  });
  const sandbox = [...agent.args, 'sandbox', '-c', 'sandbox_mode="workspace-write"', '--'];

  const denied = await new Promise((resolve) => {
    const command = [...sandbox, join(tandem.dataDirectory, 'bin/workspace-message'), ...report];
    const options = { cwd: tandem.repository, env: { ...env, ...agent.env } };
    execFile(agent.command, command, options, (error, _, stderr) => resolve({ code: error?.code, stderr }));
  });
  const error = { code: 1, stderr: expect.stringMatching(/SOCKET_DENIED: A sandbox .* allow workspace-message/) };
  expect(denied).toMatchObject(error);

  // Other sandboxes hide the data directory.
  const hidden = { ...env, TANDEM_HOME: join(tandem.rootDirectory, 'hidden') };
  for (const call of [report, ['status']]) expect(await tandem.runHelper(call, { env: hidden })).toMatchObject(error);

  expect((await tandem.getTask(id)).round.status).toBe('SENT');
  expect(await tandem.runHelper(report, { env })).toMatchObject({ code: 0 });
});
