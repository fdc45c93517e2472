import { expect, test } from 'vitest';
import { withDatabase } from '../support/database.ts';
import { isRunning } from '../support/host.ts';
import { getErrorCode } from '../support/pair.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';
import { createSubtaskDriver } from '../support/subtasks.ts';
import { writeFiles } from '../support/temp-directory.ts';

const tandem = createSharedTandem();

test('the user sends a rejected subtask another round, and ends it when its parent is unreadable', async () => {
  const task = await createSubtaskDriver(tandem);
  const target = { id: task.id, round: 'subtask-1.round-1' };
  await task.delegate(['Write a']);
  const child = await task.completeRound(1, { 'a.txt': 'subtask\n' });
  writeFiles(tandem.repository, { 'a.txt': 'parent\n' });
  await task.waitForStatus(1, 'reported');
  await tandem.api('roundReview', { ...target, verdict: 'approved' });
  await task.waitForStatus(1, 'rejected');

  const request = { ...target, verdict: 'changes-requested' } as const;
  expect(await getErrorCode(tandem.api('roundReview', request))).toBe('INVALID_INPUT');
  await tandem.api('roundReview', { ...request, summary: 'Keep both lines.' });
  await task.waitForInstruction(1, 'round-2');
  await expect
    .poll(() => tandem.scripted.listPrompts({ task: child.id }).at(-1))
    .toMatch(/Keep both lines\.[^]*These files conflict:\sa\.txt/);
  expect((await task.planner.call('changes', { round: 'subtask-1.round-2', scope: 'task' })).text).toMatch(
    /^# All of subtask-1's work/,
  );
  expect(await getErrorCode(tandem.api('roundCancel', target))).toBe('ROUND_STALE');

  await tandem.kill('SIGTERM');
  withDatabase(tandem, (database) => database.prepare('UPDATE actors SET version = 99 WHERE task = ?').run(task.id));
  await tandem.start();
  await tandem.api('projectCloseAll', { id: child.projectId });
  expect(isRunning(child.slots.executor.pid)).toBe(false);
  expect((await tandem.api('workspaceTaskArchive', { id: child.id })).state).toBe('ARCHIVED');
  await tandem.runCli(['task', 'remove-worktree', child.id, '--force']);
  await tandem.api('workspaceTaskDelete', { id: child.id });
  expect(await getErrorCode(tandem.getTask(child.id))).toBe('TASK_NOT_FOUND');
});
