import { describe, expect, test } from 'vitest';
import { selectBlockers } from '#machines/selectors/blockers';
import { createReadyTask } from '../support/charts.ts';

const sendSessionEvent = (task, slot, type, fields = {}) => task.send(type, { session: task.session(slot), ...fields });

describe('a message that was pasted on an unknown screen', () => {
  function createTaskWithPaste() {
    const task = createReadyTask();
    task.show('planner', 'unknown');
    task.send('say', { text: 'message' });
    task.send('sendNow', { delivery: 'd1' });
    task.send('delivery.uncertain', { delivery: 'd1', because: 'leftToUser' });
    return task;
  }

  test.each(['session.toolCalled', 'session.turnStarted'])('is submitted by %s, only after the submit key', (type) => {
    const task = createTaskWithPaste();
    sendSessionEvent(task, 'planner', type);
    sendSessionEvent(task, 'planner', 'session.input', { key: 'submit' });
    sendSessionEvent(task, 'executor', type);
    expect(task.waits).toEqual(['deliveryUncertain']);

    sendSessionEvent(task, 'planner', type);
    expect(task.lastDelivery().state).toBe('submitted');
    expect(task.waits).toEqual([]);
  });

  test('stays uncertain once the prompt has been empty', () => {
    const task = createTaskWithPaste();
    sendSessionEvent(task, 'planner', 'session.input', { key: 'submit' });
    task.show('planner', 'idle');
    sendSessionEvent(task, 'planner', 'session.toolCalled');
    expect(task.lastDelivery().state).toBe('uncertain');
  });
});

test.each([
  ['submitted if the user submits the draft', ['working'], 'submitted'],
  ['uncertain if the user clears the draft', ['idle', 'draft', 'working'], 'uncertain'],
])('a message that Enter left in the prompt is %s', (_, screens, expectedState) => {
  const task = createReadyTask();
  task.send('say', { text: 'message' });
  task.show('planner', 'draft');
  task.send('delivery.uncertain', { delivery: 'd1', because: 'noEvidence' });
  for (const screen of screens) task.show('planner', screen);
  expect(task.lastDelivery().state).toBe(expectedState);
});

test("a cleared executor's role is typed with each delivery until one is submitted, and never alone", () => {
  const task = createReadyTask();
  const typeInstruction = (type, fields = {}) => {
    task.dispatch();
    const delivery = task.lastDelivery().id;
    task.send('delivery.captured', { delivery });
    task.send(type, { delivery, ...fields });
    task.send('cancel', { caller: task.caller('planner'), round: task.derived.round.id, text: 'reason' });
    return task.system.actors[`delivery:${delivery}`].context.includesRole;
  };

  sendSessionEvent(task, 'executor', 'session.contextCleared');
  expect(task.derived.deliveries).toEqual([]);
  expect(typeInstruction('delivery.uncertain', { because: 'noEvidence' })).toBe(true);
  expect(typeInstruction('delivery.submitted')).toBe(true);
  expect(typeInstruction('delivery.submitted')).toBe(false);
});

test("a question dialog's blocker has its text, and the next dialog's has none", () => {
  const task = createReadyTask();
  const reading = { kind: 'dialog', dialog: 'question', rule: 'test' };
  sendSessionEvent(task, 'executor', 'session.screen', { reading, titlePrefix: null, text: 'question' });
  expect(selectBlockers(task.system, task.derived)).toMatchObject([{ code: 'question', detail: 'question' }]);

  task.show('executor', 'dialog', { dialog: 'limit' });
  expect(selectBlockers(task.system, task.derived)).toMatchObject([{ code: 'limit', detail: undefined }]);
});

test('Escape at a question dialog is an interrupt', () => {
  const task = createReadyTask();
  task.show('executor', 'dialog', { dialog: 'question' });
  sendSessionEvent(task, 'executor', 'session.input', { key: 'interrupt' });
  expect(task.derived.slots.executor.interrupted).toBe(true);
});
