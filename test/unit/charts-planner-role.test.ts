import { expect, test } from 'vitest';
import { createChartTask, UUID } from '../support/charts.ts';

/** A Task whose first request, `d1`, is being typed with the role. */
function createTypingTask() {
  const task = createChartTask({ request: 'request' });
  task.bringUp('executor');
  task.start('planner', { isRoleDeferred: true });
  task.show('planner', 'idle');
  expect(task.lastDelivery()).toMatchObject({ id: 'd1', state: 'typing', includesRole: true });
  return task;
}

const startTurn = (task) => task.send('session.turnStarted', { session: task.session('planner') });

function restartServer(task) {
  task.start('planner', { isRoleDeferred: true });
  task.send('delivery.uncertain', { delivery: 'd1', because: 'serverRestarted' });
}

function isRoleInNextMessage(task) {
  task.show('planner', 'idle');
  task.send('say', { text: 'message' });
  expect(task.lastDelivery().state).toBe('typing');
  return task.lastDelivery().includesRole;
}

test('the role is typed once, although a restarted server repeats session.started', () => {
  const task = createTypingTask();
  task.submit();
  task.start('planner', { isRoleDeferred: true });
  expect(isRoleInNextMessage(task)).toBe(false);
});

test('after a crash before the paste, the next message has the role, even if the user has prompted since', () => {
  const task = createTypingTask();
  restartServer(task);
  startTurn(task);
  expect(isRoleInNextMessage(task)).toBe(true);
});

test('after a crash between the paste and Enter, the turn that the user starts has the role', () => {
  const task = createTypingTask();
  task.show('planner', 'draft');
  restartServer(task);
  startTurn(task);
  expect(isRoleInNextMessage(task)).toBe(false);
});

test('after a crash that follows Enter, the role is not repeated', () => {
  const task = createTypingTask();
  startTurn(task);
  restartServer(task);
  expect(isRoleInNextMessage(task)).toBe(false);
});

test("a resumed Conversation gets the role if the user's own prompt preceded the request", () => {
  const task = createTypingTask();
  task.show('planner', 'working');
  startTurn(task);
  task.send('delivery.notTyped', { delivery: 'd1' });
  task.see(UUID);
  task.close();
  task.reopen();
  task.bringUp('planner', 'executor');
  expect(task.asked('type')).toHaveLength(1);
  expect(isRoleInNextMessage(task)).toBe(true);
});
