import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startModelStub } from '../../fixtures/model/stub.ts';
import type { ModelResponse } from '../../fixtures/model/turn.ts';
import { codexVersions, setUpCodex } from '../support/codex.ts';
import { setUpClaude } from '../support/executors.ts';
import { hasPlannerTools } from '../support/planner-pair.ts';
import { createRemoteMachine } from '../support/remote-machine.ts';
import { createTestTandem } from '../support/running.ts';
import { startSshd } from '../support/sshd.ts';
import { createRepository } from '../support/temp-directory.ts';

const instruction = 'Write the work file.';
const plannerResponses: ModelResponse[] = [
  { tool: 'delegate', arguments: { subtasks: [{ title: '工作', instruction }], wait: true } },
  { tool: 'review', arguments: { round: 'subtask-1.round-1', verdict: 'approved', wait: true } },
  { tool: 'finish', arguments: { title: 'Write the work', summary: 'It is written.' } },
];
const executorResponses: ModelResponse[] = [
  { shell: 'echo done > 工作.txt' },
  { tool: 'report', arguments: { round: 'round-1', status: 'done', summary: 'Wrote it.' } },
];

test('`tandem run` through a jump host follows Codex and a Claude Code subtask across a lost link', async () => {
  const linkLoss = Promise.withResolvers<void>();
  const model = await startModelStub(async (turn) => {
    const isPlanner = hasPlannerTools(turn);
    if (!turn.lastUser.includes(isPlanner ? 'Split the work' : instruction)) return { text: 'Understood.' };
    if (!isPlanner) await linkLoss.promise;
    return (isPlanner ? plannerResponses : executorResponses)[turn.step] ?? { text: 'Done.' };
  });
  onTestFinished(() => model.close());

  const remote = await createRemoteMachine();
  onTestFinished(() => remote.dispose());
  const repository = createRepository(join(remote.homeDirectory, '项目 一'));
  const cliOptions = { home: join(remote.rootDirectory, 'cli-user'), model: model.url, trusted: [repository] };
  const codex = setUpCodex({ ...cliOptions, version: codexVersions[0] }).agent;
  const claude = setUpClaude({ ...cliOptions, settings: { permissions: { allow: ['Bash'] } } }).agent;
  remote.configure({ planner: 'codex', executor: 'claude', agents: { codex, claude } });

  const jumpHost = await startSshd(join(remote.rootDirectory, 'jump'), { HOME: '/' }, { alias: 'jump' });
  onTestFinished(() => jumpHost.stop());
  remote.sshd.writeClientConfig([
    'ControlMaster auto',
    `ControlPath ${remote.sshd.getPath('control-%n')}`,
    'RequestTTY force',
    'RemoteCommand false',
    'ExitOnForwardFailure yes',
    `LocalForward ${remote.sshd.getPath('missing/socket')} ${remote.sshd.getPath('unused')}`,
    `Include ${jumpHost.sshConfig}`,
    'Host remote',
    'ProxyJump jump',
  ]);
  const local = await createTestTandem().start();
  await remote.addTo(local);

  const running = local.runCli(['run', 'Split the work', '--machine', 'big', '--project', '~/项目 一', '--json']);
  await expect.poll(() => model.turns.some((turn) => turn.lastUser.includes(instruction))).toBe(true);
  const [{ id }] = (await remote.api('workspaceTaskList', {})).items;
  const { subtasks } = await local.waitUntil(id, (task) => task.subtasks.length > 0);
  const childId = subtasks[0].id;
  await expect.poll(() => local.readScreen(childId, 'executor')).toContain('Claude Code');

  jumpHost.cutLink();
  await local.waitUntil(childId, ({ unreachable }) => unreachable);
  linkLoss.resolve();
  await remote.waitUntil(id, ({ phase }) => phase === 'finished');
  jumpHost.restoreLink();
  await expect.poll(() => local.api('machineReconnect', { name: 'big' })).toMatchObject({ status: 'connected' });

  const { code, stdout, stderr } = await running;
  const task = JSON.parse(stdout);
  expect([code, task], stderr).toMatchObject([0, { machine: 'big', subtasks: [{ status: 'integrated' }] }]);
  expect(readFileSync(join(task.cwd, '工作.txt'), 'utf8')).toBe('done\n');
  await local.waitUntil(childId, ({ unreachable }) => !unreachable);
  const { agents } = await remote.api('usageGet', {});
  expect(agents.map(({ agent }) => agent).sort()).toEqual(['claude', 'codex']);
});
