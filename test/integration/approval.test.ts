import { expect, test } from 'vitest';
import { createPairDriver, createReadyPair, getCliErrorCode } from '../support/pair.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';

const tandem = createSharedTandem();
const round = 'round-1';

async function expectWithheld({ executor, listPrompts }, text) {
  for (const tool of ['status', 'changes']) expect((await executor.call(tool)).text).not.toContain(text);
  expect(listPrompts('executor').join()).not.toContain(text);
}

test('an instruction waits for the user, and the planner reviews against the edit that was sent', async () => {
  const { id } = await tandem.runCliJson('task', 'new', '--approve-rounds');
  await tandem.waitUntilIdle(id);
  const pair = createPairDriver(tandem, id);
  expect((await pair.planner.call('dispatch', { instruction: 'Drop the table.' })).text).toContain(
    'waits for the user',
  );

  const task = await pair.getTask();
  expect(task).toMatchObject({ phase: 'blocked', why: { code: 'awaitsApproval' }, round: { awaitsApproval: true } });
  expect(task.deliveries.filter(({ kind }) => kind === 'instruction')).toEqual([]);
  expect(await pair.report('working')).toBe('INSTRUCTION_UNAPPROVED');
  expect((await tandem.runCli(['task', 'show', id])).stdout).toContain('\n    Drop the table.');
  await pair.runAction('Say', { text: 'Why drop it?' });
  expect(await pair.waitForPlannerPrompts(1)).toEqual(['Why drop it?']);

  await tandem.kill();
  await tandem.start();
  expect(await getCliErrorCode(tandem, 'task', 'accept', id, '--instruction', '')).toBe('INVALID_INPUT');
  expect(await getCliErrorCode(tandem, 'task', 'accept', id, '--round', 'round-2')).toBe('ROUND_STALE');
  await tandem.runCliJson('task', 'accept', id, '--instruction', 'Rename the table.');
  await pair.waitUntil(({ round }) => round.delivery === 'submitted');
  expect(pair.listPrompts('executor').at(-1)).toContain('Rename the table.');
  await expectWithheld(pair, 'Drop');
  expect(await getCliErrorCode(tandem, 'task', 'accept', id)).toBe('NOTHING_TO_APPROVE');

  await pair.report();
  expect((await pair.waitForPlannerPrompts(2))[1]).toContain('The user edited your instruction');
  expect((await pair.planner.call('changes')).text).toContain('Rename the table.');
  expect((await tandem.api('workspaceTaskMarkdown', { id })).text).toContain('edited by the user**\n\n> Rename');
});

test("a rejection cancels the round, and gives the planner the user's note", async () => {
  const pair = await createReadyPair(tandem);
  const { id, planner } = pair;
  expect((await tandem.runCliJson('task', 'approve-rounds', id, 'on')).approveRounds).toBe(true);
  await planner.call('dispatch', { instruction: 'Drop the table.' });
  await expectWithheld(pair, 'Drop');

  expect((await tandem.runCliJson('task', 'reject', id, 'Drop nothing.')).round.status).toBe('CANCELLED');
  expect((await pair.waitForPlannerPrompts(1))[0]).toMatch(/rejected your instruction for round-1[^]*Drop nothing/);
  await expectWithheld(pair, 'Drop');

  await planner.call('dispatch', { instruction: 'Rename the table.\n' });
  await expectWithheld(pair, 'Drop');
  await tandem.api('roundAccept', { id, round: 'round-2', instruction: 'Rename the table.' });
  expect(await pair.listTimelineTypes()).toContain('instructionAccepted');
});

test("the Project's setting holds the instructions of a Task that is already open", async () => {
  const pair = await createReadyPair(tandem);
  const { id, planner } = pair;
  await pair.dispatch();
  await pair.report();
  expect((await tandem.runCliJson('project', 'approve-rounds', 'on')).approveRounds).toBe(true);
  await pair.waitForPlannerPrompts(1);
  const waited = planner.call('review', {
    round,
    verdict: 'changes-requested',
    summary: 'Drop it instead.',
    next: 'Drop the table.',
    wait: true,
  });
  expect((await pair.waitUntil(({ round }) => round.id === 'round-2')).phase).toBe('blocked');
  await expectWithheld(pair, 'Drop');

  await tandem.runCliJson('project', 'approve-rounds', 'off');
  expect((await tandem.getTask(id)).round).toMatchObject({ id: 'round-2', awaitsApproval: true });

  await tandem.api('roundAccept', { id, round: 'round-2', instruction: 'Rename the table.' });
  await pair.waitUntil(({ round }) => round.delivery === 'submitted');
  await expectWithheld(pair, 'Drop');
  await pair.executor.call('ask', { round: 'round-2', question: 'To what?' });
  expect((await waited).text).toMatch(/^.*round-2[^]*The user edited[^]*Rename the table\.[^]*To what\?/);
});
