import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startTandemWithCodex } from '../support/codex-pair.ts';
import { createRepository } from '../support/temp-directory.ts';
import { TestViewer } from '../support/viewer.ts';

const FIRST_REQUEST = 'Plan the rate limit';

// In a wide terminal the list stays beside the Conversation. In a narrow one the Conversation replaces it.
test.each([
  { choice: "another Task's Conversation", columns: 80 },
  { choice: 'a new conversation', columns: 80 },
  { choice: "another Task's Conversation", columns: 120 },
])('after "Back" on the trust screen, $choice gets nothing at $columns columns', async ({ choice, columns }) => {
  const { tandem, sendKeys, waitForScreenText, listTurns } = await startTandemWithCodex('0.183.0');
  await tandem.api('workspaceTaskClose', { id: (await tandem.createReadyTask()).id });
  const project = createRepository(join(tandem.rootDirectory, 'untrusted'));
  const { id } = await tandem.createTask({ project, prompt: FIRST_REQUEST });
  const { slots } = await tandem.waitUntil(id, ({ why }) => why.code === 'trust');
  const { url, token } = tandem.readAddress();
  const viewer = new TestViewer(`${url}/api/sessions/${slots.planner.sessionId}/terminal`, token, {
    size: [columns, 36],
  });
  onTestFinished(() => viewer.socket.close());
  await viewer.waitUntilIdle();

  await sendKeys(id, '2');
  await waitForScreenText(id, /\[Tandem\] You are/);
  if (choice === 'a new conversation') await sendKeys(id, 'n');
  else {
    await sendKeys(id, '\r');
    await waitForScreenText(id, 'Use session directory');
    await sendKeys(id, '\r');
    await waitForScreenText(id, 'Understood');
  }
  await waitForScreenText(id, 'Ask Codex to do anything');

  const task = await tandem.waitUntil(id, (current) => columns > 80 || current.slots.planner.reading.kind === 'idle');
  expect(task).toMatchObject({
    state: 'PARTIAL',
    why: { code: 'plannerWithoutRole', remedy: 'restart' },
    deliveries: [{ state: 'queued' }],
  });
  expect(
    listTurns('planner')
      .map(({ lastUser }) => lastUser)
      .join(),
  ).not.toContain(FIRST_REQUEST);

  await tandem.api('workspaceTaskRestart', { id });
  await tandem.waitUntil(id, ({ why }) => why.code === 'trust');
  await sendKeys(id, '\r');
  await expect.poll(() => listTurns('planner').at(-1).lastUser).toContain(FIRST_REQUEST);
  expect(JSON.stringify(listTurns('planner').at(-1).messages)).toContain('[Tandem] You are the planner');
});
