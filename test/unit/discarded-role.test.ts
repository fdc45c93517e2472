import { expect, test } from 'vitest';
import { createChartTask, OTHER_UUID, UUID } from '../support/charts.ts';

/** The user chooses "Back" on the trust screen of the agent in `slot`, and opens a Conversation from the list. */
function leaveStartup(task, slot: string, conversation: string) {
  task.start(slot);
  task.show(slot, 'dialog', { dialog: 'trust' });
  task.show(slot, 'dialog', { dialog: 'conversationList' });
  task.show(slot, 'idle', { titlePrefix: conversation.slice(0, 29) });
}

test('a planner that discarded its role is sent nothing, and Restart Pair sends the first request', () => {
  const task = createChartTask({ request: 'request' });
  task.bringUp('executor');
  leaveStartup(task, 'planner', OTHER_UUID);

  expect([task.derived.state, task.waits[0], task.asked('type')]).toEqual(['PARTIAL', 'plannerWithoutRole', []]);
  expect(task.send('sendNow', { delivery: task.lastDelivery().id })).toBe('TASK_NOT_READY');
  expect(task.send('markReady', { slot: 'planner' })).toBe('ROLE_UNCERTAIN');

  task.send('restart');
  for (const slot of ['planner', 'executor']) task.exit(slot);
  task.bringUp('planner', 'executor');
  expect(task.lastDelivery()).toMatchObject({ text: 'request', state: 'typing' });
});

test('an executor that discarded its role gets no round', () => {
  const task = createChartTask();
  task.bringUp('planner');
  task.see(UUID);
  leaveStartup(task, 'executor', OTHER_UUID);

  expect([task.dispatch(), task.waits[0]]).toEqual(['TASK_NOT_READY', 'executorWithoutRole']);
});

test('a planner that resumes has no role to discard', () => {
  const task = createChartTask({ conversation: UUID });
  task.bringUp('executor');
  leaveStartup(task, 'planner', UUID);

  expect(task.derived.state).toBe('READY');
});
