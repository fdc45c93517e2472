import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { setUpCodex } from '../support/codex.ts';
import { setUpClaude } from '../support/executors.ts';
import { latestPlanners, listUserPrompts, startTandemWithPlanner } from '../support/planner-pair.ts';
import { writeFiles } from '../support/temp-directory.ts';
import { commitFiles } from '../support/worktree.ts';

const models = { codex: 'chosen-model', claude: 'claude-opus-4-7' };

test.each(latestPlanners)(
  'the real $agent works in a subdirectory with its model and effort, and resumes after a move',
  async ({ agent, version }) => {
    const { tandem, home, model, setResponses, runPrompt, listTurns } = await startTandemWithPlanner({
      agent,
      version,
    });
    const { repository, rootDirectory } = tandem;
    const [newPath, ownRoot] = [join(rootDirectory, 'moved'), join(rootDirectory, 'cache')];
    mkdirSync(ownRoot);
    const options = { home, model: model.url, trusted: [repository, newPath] };
    // The test's directories are under /tmp, which the sandbox would make writable anyway.
    const sandbox = { exclude_slash_tmp: true, exclude_tmpdir_env_var: true, writable_roots: [ownRoot] };
    if (agent === 'codex') setUpCodex({ ...options, version, settings: { sandbox_workspace_write: sandbox } });
    else setUpClaude({ ...options, settings: { permissions: { allow: ['Bash(touch:*)'] } } });
    commitFiles(repository, { 'packages/app/AGENTS.md': 'Use tabs.\n', 'packages/app/CLAUDE.md': 'Use tabs.\n' });

    const selection = { model: models[agent], effort: 'low' };
    const request = { subdirectory: 'packages/app', plannerModel: selection.model, plannerEffort: selection.effort };
    const { id, projectId, conversation } = await tandem.createReadyTask(request);
    setResponses('Write', { shell: `touch ../../root.txt${agent === 'codex' ? ` ${ownRoot}/own.txt` : ''}` });
    const firstTurn = await runPrompt(id, 'Write the marmalade file');
    expect(firstTurn).toMatchObject(selection);
    expect(JSON.stringify(firstTurn.messages)).toContain('Use tabs.');
    await expect.poll(() => existsSync(join(repository, 'root.txt'))).toBe(true);
    expect(existsSync(join(ownRoot, 'own.txt'))).toBe(agent === 'codex');

    await tandem.api('workspaceTaskClose', { id });
    renameSync(repository, newPath);
    await expect(tandem.api('workspaceTaskResume', { id })).rejects.toThrow('relocate the Project');
    await tandem.api('projectRelocate', { project: projectId, path: newPath });
    const cwd = join(newPath, 'packages/app');
    const listed = [{ id: conversation.id, agent, taskId: id, directory: cwd, title: expect.any(String) }];
    expect((await tandem.api('conversationList', { id: projectId })).conversations).toMatchObject(listed);

    const requestCount = listTurns('planner').length;
    await tandem.api('workspaceTaskResume', { id });
    expect(await tandem.waitUntilIdle(id)).toMatchObject({ cwd, conversation: { id: conversation.id } });
    expect(listTurns('planner')).toHaveLength(requestCount);
    setResponses('Again', { shell: 'touch here.txt' });
    const resumedTurn = await runPrompt(id, 'Again please');
    expect(resumedTurn).toMatchObject(selection);
    expect(listUserPrompts(resumedTurn).join()).toContain('marmalade');
    await expect.poll(() => existsSync(join(cwd, 'here.txt'))).toBe(true);
    expect((await tandem.api('conversationList', { id: projectId })).conversations).toMatchObject(listed);
  },
);

test("after the real Codex's /cd and its own worktree, the other Conversation continues in a new Task", async () => {
  const { tandem, type, runPrompt, sendKeys, waitForScreenText } = await startTandemWithPlanner(latestPlanners[0]);
  writeFiles(tandem.repository, { 'docs/guide.md': 'text\n' });
  commitFiles(tandem.repository);

  async function handOver(id: string) {
    const { conversation } = await tandem.waitUntil(id, (task) => task.conversation.state === 'conflict');
    const successor = await tandem.waitUntilIdle((await tandem.api('workspaceTaskHandOver', { id })).id);
    expect(successor).toMatchObject({ cwd: conversation.otherDirectory, conversation: { id: conversation.other } });
    return successor;
  }

  const first = await tandem.createReadyTask();
  await type(first.id, '/cd docs');
  const second = await handOver(first.id);
  expect(second.subdirectory).toBe('docs');

  await type(second.id, '/new');
  await waitForScreenText(second.id, 'Where should');
  await sendKeys(second.id, '2');
  await waitForScreenText(second.id, /worktrees/);
  await runPrompt(second.id, 'Start here');
  const third = await handOver(second.id);
  expect(third.rootDirectory).not.toBe(tandem.repository);
  expect(listUserPrompts(await runPrompt(third.id, 'Go on')).join()).toContain('Start here');
});
