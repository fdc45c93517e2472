import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addRemote } from '../support/github.ts';
import { getErrorCode } from '../support/pair.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';
import { createSubtaskDriver } from '../support/subtasks.ts';
import { writeFiles } from '../support/temp-directory.ts';

const tandem = createSharedTandem();

test("an integration in the Project's directory is the Task's work, and Undo reverses it", async () => {
  const { repository } = tandem;
  addRemote(repository, 'origin', 'git@github.com:acme/shop.git');
  await tandem.runCli(['project', 'check', 'test -e user.txt', '--no-sandbox']);
  const task = await createSubtaskDriver(tandem);
  const { id, planner } = task;
  const listFiles = () => ['a.txt', 'b.txt', 'user.txt'].filter((name) => existsSync(join(repository, name)));
  const listTaskChanges = async () =>
    (await task.runTool('planner', 'changes', { scope: 'task' })).files.map(({ path }) => path);
  writeFiles(repository, { 'user.txt': 'draft\n' });

  await task.delegate(['Write a', 'Write b']);
  expect(await getErrorCode(tandem.api('undoApply', { id, round: 'subtask-1.round-1' }))).toBe('NOTHING_TO_UNDO');
  for (const [index, name] of ['a.txt', 'b.txt'].entries()) {
    await task.completeRound(index + 1, { [name]: `${name}\n` });
    await task.waitForStatus(index + 1, 'reported');
    await planner.call('review', { round: `subtask-${index + 1}.round-1`, verdict: 'approved' });
    await task.waitForStatus(index + 1, 'integrated');
  }
  expect(await listTaskChanges()).toEqual(['a.txt', 'b.txt']);
  expect(await tandem.api('pullRequestPreview', { id })).toMatchObject({
    check: { outcome: 'passed', coverage: 'exact' },
    files: [
      { path: 'a.txt', isUnrelated: false },
      { path: 'b.txt', isUnrelated: false },
      { path: 'user.txt', isUnrelated: true },
    ],
  });

  expect(await tandem.runCliJson('task', 'undo', id, '--round', 'subtask-1.round-1')).toMatchObject({ total: 1 });
  expect([listFiles(), await listTaskChanges()]).toEqual([['b.txt', 'user.txt'], ['b.txt']]);
  expect((await tandem.api('pullRequestPreview', { id })).check).toMatchObject({ coverage: 'changed' });
  expect(await tandem.api('undoPreview', { id })).toMatchObject({ round: 'subtask-2.round-1' });
  expect((await planner.call('undo', { round: 'subtask-2' })).text).toContain('subtask-2.round-1 is undone');
  expect(listFiles()).toEqual(['user.txt']);

  await tandem.api('redoApply', { id, round: 'subtask-1.round-1' });
  await tandem.api('redoApply', { id });
  expect(listFiles()).toEqual(['a.txt', 'b.txt', 'user.txt']);
});
