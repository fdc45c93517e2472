import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from 'vitest';
import { isRunning } from '../support/host.ts';
import { getErrorCode } from '../support/pair.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';
import { createSubtaskDriver } from '../support/subtasks.ts';
import { writeFiles } from '../support/temp-directory.ts';

const tandem = createSharedTandem();

const setCheck = (command: string) => tandem.runCli(['project', 'check', command, '--no-sandbox']);
const getFirstLine = ({ text }) => text.split('\n', 1)[0];
const approve = (round: string, wait = true) => ({ round, verdict: 'approved', wait });

afterEach(async () => {
  const { projects } = await tandem.api('projectList', {});
  await tandem.api('projectUpdate', { id: projects[0].id, check: null });
});

test('waiting calls take subtasks from their delegation to `finish`, and nothing is typed', async () => {
  tandem.configure({ parallelLimit: 2 });
  await setCheck('test -e uncommitted.txt');
  const task = await createSubtaskDriver(tandem, { worktree: true });
  const { planner, first } = task;
  writeFiles(first.cwd, { 'uncommitted.txt': 'draft\n' });

  const delegated = task.delegate(['Write a', 'Write b', 'Write c'], { wait: true });
  const [firstChild, secondChild] = await Promise.all([task.waitForInstruction(1), task.waitForInstruction(2)]);
  expect(await task.listStatuses()).toEqual(['working', 'working', 'queued']);
  expect(firstChild).toMatchObject({ parentId: task.id, mode: 'subtask', title: 'Write a', status: 'RUNNING' });
  expect(await task.getTask()).toMatchObject({ phase: 'working', work: { on: 'subtasks' } });
  expect((await tandem.api('workspaceTaskList', {})).items.map(({ id }) => id)).toEqual([task.id]);

  await tandem.scripted.getAgent(secondChild.id, 'executor').call('ask', { round: 'round-1', question: 'Which case?' });
  expect((await delegated).text).toMatch(/^\[Tandem\] subtask-2\.round-1 has a question[^]*Which case\?/);
  const answered = planner.call('answer', { round: 'subtask-2.round-1', text: 'Lower case.', wait: true });
  await expect.poll(() => tandem.scripted.listPrompts({ task: secondChild.id }).at(-1)).toContain('Lower case.');

  await task.completeRound(1, { 'a.txt': 'a\n' });
  const { text } = await answered;
  expect(text).toMatch(/^\[Tandem\] subtask-1\.round-1 is reported as done.* check passed\.[^]*Wrote a\.txt[^]*\+a/);
  expect(text).not.toContain('+draft');
  expect((await planner.call('finish', { title: 'Letters', summary: 'Done.' })).text).toContain('SUBTASK_OPEN');

  const firstReview = planner.call('review', approve('subtask-1.round-1'));
  expect(existsSync(join((await task.waitForInstruction(3)).cwd, 'a.txt'))).toBe(true);
  await task.completeRound(2, { 'b.txt': 'b\n' });
  expect((await firstReview).text).toMatch(/^\[Tandem\] subtask-2\.round-1 .*\nsubtask-1\.round-1 is integrated/);

  const secondReview = planner.call('review', approve('subtask-2.round-1'));
  await task.completeRound(3, { 'c.txt': 'c\n' });
  expect(getFirstLine(await secondReview)).toContain('subtask-3.round-1');
  expect((await planner.call('review', approve('subtask-3.round-1'))).text).toContain('No subtask is open.');
  await planner.call('finish', { title: 'Letters', summary: 'Done.' });

  expect((await task.getTask()).result).toMatchObject({ title: 'Letters', check: 'passed' });
  expect(['a', 'b', 'c'].map((name) => readFileSync(join(first.cwd, `${name}.txt`), 'utf8'))).toEqual([
    'a\n',
    'b\n',
    'c\n',
  ]);
  expect(task.listPrompts('planner')).toEqual([]);
  await tandem.waitUntil(firstChild.id, ({ state, worktree }) => state === 'CLOSED' && worktree === null);
  expect(existsSync(firstChild.cwd)).toBe(false);
  expect((await planner.call('changes', { round: 'subtask-1.round-1' })).text).toContain('+a');
  expect((await tandem.runCli(['task', 'show', task.id])).stdout).toMatch(/subtask-2 +\w+ · integrated · Write b/);

  const markdown = await tandem.api('workspaceTaskMarkdown', { id: task.id });
  expect(markdown.text).toMatch(/## Subtask 2, integrated: Write b\n\n### Round 1: approved[^]*Lower case/);

  for (const id of [task.id, firstChild.id]) {
    const path = join(tandem.rootDirectory, `${id}.json`);
    writeFiles(tandem.rootDirectory, { [`${id}.json`]: (await tandem.runCli(['task', 'export', id])).stdout });
    expect(await tandem.runCli(['replay', path])).toMatchObject({ code: 0, stderr: '' });
  }
});

test('two subtasks that pass alone, merge cleanly and fail together never both reach the parent', async () => {
  await setCheck('if [ -e a.txt ] && [ -e b.txt ] && [ ! -e fix.txt ]; then echo "a and b collide"; exit 1; fi');
  const task = await createSubtaskDriver(tandem, { worktree: true });
  const { planner, first } = task;
  const listFiles = (directory: string) => ['a.txt', 'b.txt'].filter((name) => existsSync(join(directory, name)));

  await planner.startTurn();
  await task.delegate(['Write a', 'Write b']);
  const [, child] = await Promise.all([
    task.completeRound(1, { 'a.txt': 'a\n' }),
    task.completeRound(2, { 'b.txt': 'b\n' }),
  ]);
  await task.waitUntil(({ subtasks }) => subtasks.every(({ status }) => status === 'reported'));
  await planner.finishTurn();
  const [notice] = await task.waitForPlannerPrompts(1);
  expect(notice).toMatch(/subtask-1\.round-1 .* check passed\.\nsubtask-2\.round-1 .* check passed\./);
  await task.waitUntilIdle();

  await planner.call('review', approve('subtask-1.round-1', false));
  const rejection = await planner.call('review', approve('subtask-2.round-1'));
  expect(rejection.text).toMatch(/^\[Tandem\] subtask-2\.round-1 was rejected[^]*a and b collide/);
  expect([await task.listStatuses(), listFiles(first.cwd)]).toEqual([['integrated', 'rejected'], ['a.txt']]);

  const next = { round: 'subtask-2.round-1', verdict: 'changes-requested', next: 'Fix it.', wait: true };
  const repaired = planner.call('review', next);
  await task.completeRound(2, { 'fix.txt': 'fix\n' }, 'round-2');
  expect([listFiles(child.cwd), listFiles(first.cwd)]).toEqual([['a.txt', 'b.txt'], ['a.txt']]);
  expect(getFirstLine(await repaired)).toContain('subtask-2.round-2');
  expect(getFirstLine(await planner.call('review', approve('subtask-2.round-2')))).toContain('is integrated');
  expect(listFiles(first.cwd)).toEqual(['a.txt', 'b.txt']);
});

test("the user decides between alternatives, and the parent's lifecycle applies to its subtasks", async () => {
  const task = await createSubtaskDriver(tandem, { approveRounds: true });
  const { id, planner } = task;
  const subtasks = ['antigravity', 'codex'].map((executor) => ({ title: executor, instruction: 'Greet.', executor }));
  const unknown = await planner.call('delegate', { subtasks: [{ ...subtasks[0], executor: 'nobody' }] });
  expect(unknown).toMatchObject({ refused: true, text: expect.stringContaining('nobody') });
  await planner.call('delegate', { subtasks });

  const blocked = await task.waitUntil((parent) => parent.subtasks.every(({ needsUser }) => needsUser));
  expect(blocked).toMatchObject({
    phase: 'blocked',
    why: { code: 'subtaskNeedsUser', subtask: blocked.subtasks[0].id },
  });
  await tandem.runCli(['task', 'accept', id, '--round', 'subtask-1.round-1']);
  await tandem.runCli(['task', 'accept', blocked.subtasks[1].id]);
  const children = await Promise.all(
    [1, 2].map((number) => task.completeRound(number, { 'greeting.txt': `${number}\n` })),
  );
  expect(children.map(({ slots }) => slots.executor.agent)).toEqual(['antigravity', 'codex']);
  await task.waitUntil((parent) => parent.subtasks.every(({ status }) => status === 'reported'));
  expect(await getErrorCode(tandem.api('workspaceTaskClose', { id: children[0].id }))).toBe('TASK_IS_SUBTASK');

  await tandem.api('roundCancel', { id, round: 'subtask-2.round-1', summary: 'The first is simpler.' });
  await expect.poll(() => task.listPrompts('planner').at(-1)).toMatch(/subtask-2\.round-1 was cancelled[^]*is simpler/);
  // A Close before the submit is confirmed would leave the delivery uncertain.
  await task.waitUntil(({ deliveries }) => deliveries.every(({ state }) => state === 'submitted'));
  expect((await task.runAction('Close')).state).toBe('CLOSED');
  expect(children.filter(({ slots }) => isRunning(slots.executor.pid))).toEqual([]);

  await task.runAction('Resume');
  await task.waitUntil(({ why }) => why.code === 'subtaskUnreviewed');
  await tandem.runCli(['task', 'approve', id, '--round', 'subtask-1.round-1']);
  await task.waitForStatus(1, 'integrated');
  expect(readFileSync(join(tandem.repository, 'greeting.txt'), 'utf8')).toBe('1\n');
  expect((await tandem.runCli(['task', 'diff', id, '--round', 'subtask-2.round-1'])).stdout).toContain('+2');
  expect(await tandem.getTask(children[1].id)).toMatchObject({ state: 'CLOSED', round: { status: 'CANCELLED' } });

  await task.runAction('Archive');
  expect((await tandem.getTask(children[1].id)).state).toBe('ARCHIVED');
  await task.runAction('Delete');
  for (const child of children) {
    expect([await getErrorCode(tandem.getTask(child.id)), existsSync(child.cwd)]).toEqual(['TASK_NOT_FOUND', false]);
  }
});
