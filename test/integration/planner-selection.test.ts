import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTestTandem } from '../support/running.ts';
import { writeFiles } from '../support/temp-directory.ts';

test("a Task's planner is checked before anything starts, is named in refusals, and outlasts the settings", async () => {
  const tandem = createTestTandem();
  const home = join(tandem.rootDirectory, 'claude-home');
  const claude = { command: process.execPath, env: { CLAUDE_CONFIG_DIR: home } };
  tandem.configure({ agents: { claude } });
  await tandem.start();
  const createTask = (...args: string[]) => tandem.runCliJson('task', 'new', ...args);

  expect(await createTask('--planner', 'gemini')).toMatchObject({
    error: { code: 'INVALID_INPUT', detail: expect.stringContaining('"gemini" can\'t plan') },
  });
  expect(await createTask('--planner', 'nobody')).toMatchObject({ error: { code: 'AGENT_UNKNOWN' } });
  expect(await createTask('--planner', 'claude', '--custom', '', '--custom', '')).toMatchObject({
    error: { code: 'TASK_CUSTOM' },
  });

  const conversation = randomUUID();
  const resume = () => createTask('--planner', 'claude', '--conversation', conversation);
  expect(await resume()).toMatchObject({
    error: { code: 'CONVERSATION_NOT_FOUND', message: expect.stringMatching(/^Claude Code has no.*CLAUDE_CONFIG_DIR/) },
  });
  for (const [fields, code] of [
    [{ cwd: tandem.rootDirectory }, 'CONVERSATION_WRONG_PROJECT'],
    [{ isSidechain: true }, 'CONVERSATION_NOT_PRIMARY'],
    [{ sessionId: randomUUID() }, 'CONVERSATION_AMBIGUOUS'],
    [{ cwd: 7 }, 'CONVERSATION_UNREADABLE'],
  ]) {
    const record = { type: 'user', message: {}, sessionId: conversation, cwd: tandem.repository, ...fields };
    writeFiles(home, { [`projects/shop/${conversation}.jsonl`]: `${JSON.stringify(record)}\n` });
    expect(await resume()).toMatchObject({ error: { code } });
  }
  expect((await tandem.api('workspaceTaskList', {})).items).toEqual([]);

  const { id } = await tandem.createReadyTask();
  await tandem.api('workspaceTaskClose', { id });
  tandem.configure({ planner: 'claude', agents: { claude } });
  await tandem.api('workspaceTaskResume', { id });
  expect(await tandem.waitUntilIdle(id)).toMatchObject({ planner: { label: 'Codex' } });

  const source = { schemaVersion: 1, id: 'workspace-00000000', title: 'Old', status: 'RUNNING' };
  const times = { createdAt: '2026-03-04T10:00:00.000Z', updatedAt: '2026-03-04T10:00:00.000Z' };
  writeFiles(tandem.repository, {
    [`.agent-bus/workspace-tasks/${source.id}.json`]: JSON.stringify({ ...source, ...times }),
  });
  expect(await tandem.api('importRun', { path: tandem.repository })).toMatchObject({
    imported: [{ task: { planner: { label: 'Codex' } } }],
  });
});
