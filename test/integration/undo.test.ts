import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createReviewFixture } from '../support/rounds.ts';
import { createTestTandem } from '../support/running.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';
import { runShell } from '../support/shell-rounds.ts';
import type { Tandem } from '../support/tandem.ts';
import { readTreeState } from '../support/undo.ts';

async function createFixture(tandem: Tandem) {
  const task = await createReviewFixture(tandem, { worktree: true });
  return {
    ...task,
    async runRound(script: string) {
      await task.dispatch();
      runShell(task.cwd, script);
      await task.report();
      await task.review();
    },
    async listGitEntries() {
      const { items } = await tandem.api('workspaceTaskTimeline', { id: task.id });
      return items.filter(({ action }) => action).reverse();
    },
    listExecutorPrompts: () => tandem.scripted.listPrompts({ task: task.id, slot: 'executor' }),
  };
}

describe('on one server', () => {
  const tandem = createSharedTandem();

  test('the user previews, undoes and redoes a round, and each agent is told once', async () => {
    const task = await createFixture(tandem);
    const { id, cwd } = task;
    const before = readTreeState(cwd);
    await task.runRound('echo one > one.txt');
    const after = readTreeState(cwd);

    const preview = await tandem.runCliJson('task', 'undo', id, '--dry-run');
    expect(preview).toMatchObject({ round: 'round-1', files: [{ path: 'one.txt', status: 'deleted' }], conflicts: [] });
    expect(readTreeState(cwd)).toEqual(after);
    expect((await tandem.runCli(['task', 'undo', id])).stdout).toBe('Undid round-1.\ndelete one.txt\n');
    expect(readTreeState(cwd)).toEqual(before);
    expect((await tandem.api('roundList', { id })).items).toMatchObject([{ undone: true }]);
    await expect(tandem.api('undoApply', { id })).rejects.toMatchObject({ code: 'ROUND_UNDONE' });
    await expect.poll(() => task.listPlannerPrompts().at(-1)).toContain('round-1 was undone');

    const promptCount = task.listExecutorPrompts().length;
    await task.runRound('echo two > two.txt');
    await task.runRound('true');
    const prompts = task.listExecutorPrompts().slice(promptCount);
    expect(prompts.map((prompt) => prompt.includes('round-1 was undone'))).toEqual([true, false]);
    expect(task.listPlannerPrompts().filter((prompt) => prompt.includes('was undone'))).toHaveLength(1);

    expect(await tandem.runCliJson('task', 'redo', id)).toMatchObject({ round: 'round-1', total: 1 });
    expect(readTreeState(cwd)).toEqual({ ...after, 'two.txt': expect.any(String) });
    await expect(tandem.api('redoApply', { id })).rejects.toMatchObject({ code: 'NOTHING_TO_REDO' });
    await expect(tandem.api('undoApply', { id })).rejects.toMatchObject({ code: 'NOTHING_TO_UNDO' });
    expect(await task.listGitEntries()).toMatchObject([
      { type: 'gitAction', action: 'undo', round: 'round-1', by: 'user', text: 'delete one.txt' },
      { type: 'gitAction', action: 'redo', round: 'round-1' },
      { type: 'gitActionFailed', action: 'undo', round: 'round-3' },
    ]);
  });

  test('the planner undoes a round with its tool, but not while the executor has it', async () => {
    const task = await createFixture(tandem);
    const callUndo = (slot = 'planner') => tandem.scripted.getAgent(task.id, slot).call('undo', { round: 'round-1' });
    await task.dispatch();
    runShell(task.cwd, 'echo one > one.txt');
    expect((await callUndo()).text).toContain('EXECUTOR_BUSY');
    await task.report();

    expect((await callUndo('executor')).refused).toBe(true);
    expect((await callUndo()).text).toMatch(/^round-1 is undone\..*still awaits your verdict\.\ndelete one\.txt$/s);
    expect(existsSync(join(task.cwd, 'one.txt'))).toBe(false);
    expect(await task.listGitEntries()).toMatchObject([{ action: 'undo', by: 'planner' }]);
  });

  test('Undo of a cancelled round includes what the executor wrote after the cancellation', async () => {
    const task = await createFixture(tandem);
    const { id, cwd } = task;
    const before = readTreeState(cwd);
    await task.dispatch();
    runShell(cwd, 'echo one > one.txt');
    await tandem.api('roundCancel', { id, round: 'round-1' });
    await task.getEvidence();
    runShell(cwd, 'echo more | tee -a one.txt > two.txt');

    await tandem.waitUntilIdle(id);
    await tandem.api('undoApply', { id });
    expect(readTreeState(cwd)).toEqual(before);
  });

  test('Undo is refused if its files have changed since the preview', async () => {
    const task = await createFixture(tandem);
    await task.runRound('echo one | tee one.txt > two.txt');
    const { token } = await tandem.api('undoPreview', { id: task.id });
    runShell(task.cwd, 'rm two.txt');

    await expect(tandem.api('undoApply', { id: task.id, token })).rejects.toMatchObject({ code: 'CONCURRENT_EDIT' });
    expect(readFileSync(join(task.cwd, 'one.txt'), 'utf8')).toBe('one\n');
  });
});

test('an Undo or a Redo that a crash interrupts is completed once', async () => {
  const tandem = createTestTandem();
  await tandem.start();
  const task = await createFixture(tandem);
  const { id, cwd } = task;
  runShell(cwd, 'seq 20 | tee one.txt two.txt > three.txt');
  await task.runRound(`sed -i '1i round' one.txt two.txt; mkdir new; mv three.txt new`);
  runShell(cwd, 'echo later >> one.txt');
  await tandem.api('workspaceTaskClose', { id });
  const redo = readTreeState(cwd);
  await tandem.api('undoApply', { id });
  const states = { undo: readTreeState(cwd), redo };

  const nodeArgs = ['--import', new URL('../crash/fault-injector.ts', import.meta.url).href];
  const faults = [
    ['redo', 'event:redo after 1'],
    ['undo', 'fileWrite before 2'],
    ['redo', 'event:git.succeeded before 1'],
  ] as const;
  for (const [action, fault] of faults) {
    await tandem.kill();
    await tandem.start({ nodeArgs, env: { FAULT_INJECTION: fault } });
    await expect(tandem.api(`${action}Apply`, { id })).rejects.toThrow();
    expect(await tandem.waitForExit()).toBe('SIGKILL');
    await tandem.start();
    await expect.poll(async () => (await task.listGitEntries()).at(-1)?.action).toBe(action);
    expect(readTreeState(cwd)).toEqual(states[action]);
    expect(readdirSync(cwd).includes('new')).toBe(action === 'redo');
  }
  expect((await task.listGitEntries()).map(({ type }) => type)).toEqual(Array(4).fill('gitAction'));
});
