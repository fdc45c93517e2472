import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { isRunning } from '../support/host.ts';
import { startTestTandem } from '../support/running.ts';

const steps = [
  {
    instruction: 'Add a greeting.',
    files: { 'hello.txt': 'helo\n' },
    report: 'Added it.',
    verdict: 'changes-requested',
  },
  { instruction: 'Fix the spelling.', files: { 'hello.txt': 'hello\n' }, report: 'Fixed it.', verdict: 'approved' },
];

it('runs a request through two rounds, closes, and reopens the same Conversation, all from the command line', async () => {
  const tandem = await startTestTandem();
  tandem.scripted.setBehaviour('all', { auto: steps });

  const { id, title } = await tandem.runCliJson('task', 'new', '--prompt', 'Greet the user');
  expect(title).toBe('Greet the user');
  const approved = await tandem.runCliJson('task', 'wait', id.slice(0, 4), '--for', 'approved', '--timeout', '60');
  expect(approved).toMatchObject({ state: 'READY', revision: 8, round: { id: 'round-2', delivery: 'submitted' } });
  expect(readFileSync(join(tandem.repository, 'hello.txt'), 'utf8')).toBe('hello\n');

  const before = await tandem.waitUntilIdle(id);
  const rawInput = tandem.scripted.listPrompts({ task: id });
  expect(await tandem.runCliJson('task', 'close', id)).toMatchObject({ state: 'CLOSED', status: 'CLOSED' });
  expect(Object.values(before.slots).filter(({ pid }) => isRunning(pid))).toEqual([]);

  await tandem.runCliJson('task', 'reopen', id);
  const after = await tandem.waitUntilIdle(id);
  expect(after).toMatchObject({ conversation: before.conversation, round: before.round, revision: 8 });
  expect(tandem.scripted.listEntries('launch', { slot: 'planner' }).map(({ resume }) => resume)).toEqual([
    undefined,
    before.conversation.id,
  ]);
  expect(tandem.scripted.listPrompts({ task: id })).toEqual(rawInput);
  expect(tandem.readLog()).not.toContain('Error');
});
