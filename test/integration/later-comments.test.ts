import { expect, test } from 'vitest';
import { createReviewFixture } from '../support/rounds.ts';
import { startTestTandem } from '../support/running.ts';

test.for(['report', 'cancellation'])('a comment on edits after the %s says so to the planner', async (event) => {
  const tandem = await startTestTandem();
  const task = await createReviewFixture(tandem);
  const { id } = task;
  await task.dispatch();
  await (event === 'report' ? task.report() : tandem.api('roundCancel', { id, round: 'round-1', summary: '' }));

  const location = { round: 'round-1', part: 'later', path: 'late.txt', line: 1 } as const;
  const { message } = await tandem.api('commentAdd', { id, ...location, code: ['late'], text: 'Undo this.' });

  expect(message).toContain(`(round-1; edited after the ${event}`);
});
