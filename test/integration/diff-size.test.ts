import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createReadyPair } from '../support/pair.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';
import { createSubtaskDriver } from '../support/subtasks.ts';

const tandem = createSharedTandem();

test.for([false, true])(
  "`diffSize` is the net of a Task's rounds, and follows Undo (worktree: %s)",
  async (worktree) => {
    const pair = await createReadyPair(tandem, { worktree });
    const { cwd, diffSize } = pair.first;
    const getDiffSize = async () => (await pair.getTask()).diffSize;
    expect(diffSize).toBeNull();
    // In a shared directory, a file of the user's is not the Task's work.
    if (!worktree) writeFileSync(join(cwd, 'notes.txt'), 'note\n');

    for (const [index, content] of ['a\nb\n', 'a\nc\nd\n'].entries()) {
      const round = await pair.dispatch();
      writeFileSync(join(cwd, 'letters.txt'), content);
      await pair.report('done', { round });
      await pair.waitForPlannerPrompts(index + 1);
      await pair.review('approved', { round });
    }
    await expect.poll(getDiffSize).toEqual({ fileCount: 1, additions: 3, deletions: 0 });

    await pair.waitUntilIdle();
    expect((await tandem.runCli(['task', 'undo', pair.id])).code).toBe(0);
    await expect.poll(getDiffSize).toEqual({ fileCount: 1, additions: 2, deletions: 0 });
  },
);

test("an integration counts in the parent's `diffSize` until it is undone, and stays in the subtask's", async () => {
  const parent = await createSubtaskDriver(tandem);
  const expected = { fileCount: 1, additions: 2, deletions: 0 };
  await parent.delegate(['Invoices']);
  const child = await parent.completeRound(1, { 'invoices.txt': 'a\nb\n' });
  await parent.waitForStatus(1, 'reported');
  await tandem.api('roundReview', { id: parent.id, round: 'subtask-1.round-1', verdict: 'approved' });

  await expect.poll(parent.getTask).toMatchObject({ diffSize: expected, subtasks: [{ undone: false }] });
  await expect.poll(() => tandem.getTask(child.id)).toMatchObject({ diffSize: expected, worktree: null });

  await tandem.api('undoApply', { id: parent.id, round: 'subtask-1' });
  await expect.poll(parent.getTask).toMatchObject({ diffSize: null, subtasks: [{ undone: true }] });
});
