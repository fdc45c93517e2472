import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createSharedTandem } from '../support/shared-tandem.ts';
import { followStream } from '../support/stream.ts';

const tandem = createSharedTandem();
const { api, scripted } = tandem;

const createReadyTask = async (request) => tandem.waitUntil((await tandem.createTask(request)).id, 'READY');

async function deleteTask(id: string) {
  await api('workspaceTaskArchive', { id });
  await api('workspaceTaskDelete', { id });
}

test('a Custom Terminal that has ended restarts alone', async () => {
  const { id, slots } = await createReadyTask({ custom: ['cat', 'cat'] });
  await expect(api('workspaceTaskRestartEnded', { id })).rejects.toMatchObject({ code: 'NO_ENDED_TERMINAL' });
  await api('slotKeys', { id, slot: 'terminal1', text: '\x04' });
  expect((await tandem.waitUntil(id, 'PARTIAL')).why.remedy).toBe('restartEnded');

  await tandem.runCliJson('task', 'restart-ended', id);
  expect((await tandem.waitUntil(id, 'READY')).slots).toMatchObject({
    terminal1: { generation: 2 },
    terminal2: { generation: 1, pid: slots.terminal2.pid },
  });
});

test('Reopen and Restart Pair reject a removed executor, and take another', async () => {
  tandem.configure({ agents: { mine: { ...scripted.agents.antigravity, adapter: 'antigravity' } } });
  const conversation = scripted.createConversation({ cwd: tandem.repository });
  const bound = await createReadyTask({ executor: 'mine', conversation });
  scripted.setBehaviour('planner', { crash: { code: 1 } });
  const unbound = await tandem.waitUntil((await tandem.createTask({ executor: 'mine' })).id, 'FAILED');
  scripted.setBehaviour('planner', {});
  for (const { id } of [bound, unbound]) await api('workspaceTaskClose', { id });
  tandem.configure();

  const error = { code: 'AGENT_UNKNOWN', target: { field: ['executor'] } };
  await expect(api('workspaceTaskResume', { id: bound.id })).rejects.toMatchObject(error);
  await expect(api('workspaceTaskRestart', { id: unbound.id })).rejects.toMatchObject(error);

  await tandem.runCliJson('task', 'reopen', bound.id, '--executor', 'antigravity');
  await tandem.runCliJson('task', 'restart', unbound.id, '--executor', 'antigravity');
  for (const { id } of [bound, unbound]) {
    expect((await tandem.waitUntil(id, 'READY')).slots.executor.agent).toBe('antigravity');
    expect(await tandem.getTimeline(id)).toContainEqual(expect.objectContaining({ type: 'executorReplaced' }));
  }
});

test('generated titles are distinct, and a taken Conversation names its Task', async () => {
  const createUntitledTask = () => tandem.createTask({ custom: ['cat', 'cat'] });
  const [first, second] = [await createUntitledTask(), await createUntitledTask()];
  await deleteTask(first.id);
  expect((await createUntitledTask()).title).not.toBe(second.title);

  const conversation = scripted.createConversation({ cwd: tandem.repository });
  const holder = await tandem.createTask({ prompt: 'Fix login', conversation });
  expect((await tandem.createTask({ prompt: 'Fix login' })).title).toBe('Fix login (2)');
  await expect(tandem.createTask({ conversation })).rejects.toMatchObject({
    code: 'CONVERSATION_TAKEN',
    message: expect.stringContaining(holder.id),
    target: { task: { id: holder.id, title: 'Fix login' } },
  });
});

test("a change of config.json, and a Project's directory that leaves and returns, are pushed", async () => {
  await api('projectOpen', { path: tandem.repository });
  const { pushes } = await followStream(tandem);
  const getAvailability = () => pushes.findLast(({ projects }) => projects).projects[0].available;
  const movedPath = join(tandem.rootDirectory, 'moved');

  renameSync(tandem.repository, movedPath);
  await expect.poll(getAvailability).toBe(false);
  renameSync(movedPath, tandem.repository);
  await expect.poll(getAvailability).toBe(true);

  pushes.length = 0;
  writeFileSync(join(tandem.dataDirectory, 'config.json'), '{');
  await expect.poll(() => pushes).toContainEqual({ type: 'settings' });
});

test('a rejected setting names its field', async () => {
  for (const [agents, field] of [
    [{ codex: { args: ['--last'] } }, ['agents', 'codex', 'args']],
    [{ mine: { adapter: 'generic' } }, ['agents', 'mine', 'command']],
  ]) {
    await expect(api('settingsSave', { agents })).rejects.toMatchObject({ target: { field } });
  }
});

test("the demo is in the request's language", async () => {
  expect((await api('demoStart', { language: 'zh-CN' })).title).toBe('脚本智能体演示');
});
