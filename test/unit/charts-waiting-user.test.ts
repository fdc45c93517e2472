import { describe, expect, it } from 'vitest';
import { createReadyTask } from '../support/charts.ts';

/** The executor has round-1, and the planner's call waits. */
function createWaitingTask() {
  const task = createReadyTask();
  const session = task.session('planner');
  const startCall = (callId) => task.send('call.waiting', { callId, session });
  task.show('planner', 'working');
  task.dispatch();
  task.submit();
  startCall('first');
  return { task, session, startCall };
}

function createInterruptedTask() {
  const { task, session, startCall } = createWaitingTask();
  task.send('session.input', { session, key: 'interrupt' });
  task.show('planner', 'idle');
  task.report('failed');
  task.captureEnd();
  return { task, startCall, noticeId: task.lastDelivery().id };
}

const listPlannerDeliveries = (task) =>
  task.derived.deliveries.filter(({ slot }) => slot === 'planner').map(({ kind, state }) => `${kind} ${state}`);

describe('a planner whose call waits', () => {
  it('is released by a queued prompt, and waits again only once that has left the queue', () => {
    const { task, startCall } = createWaitingTask();
    task.show('planner', 'working', { hasQueuedPrompt: true });
    expect(task.derived.waitingCallId).toBeNull();
    startCall('second');
    expect(task.derived.waitingCallId).toBeNull();

    task.show('planner', 'working');
    startCall('third');
    expect(task.derived.waitingCallId).toBe('third');
  });

  it("gets the user's message after Escape, and then the outcome", () => {
    const { task } = createInterruptedTask();
    task.send('say', { text: 'stop' });
    expect(listPlannerDeliveries(task)).toEqual(['notice queued', 'message typing']);
    task.submit();
    expect(listPlannerDeliveries(task)).toEqual(['notice typing', 'message submitted']);
  });

  it('is interrupted behind a draft only if the CLI records it', () => {
    const { task, session } = createWaitingTask();
    task.show('planner', 'draft', { duringTurn: true });
    task.send('session.input', { session, key: 'interrupt' });
    expect(task.derived.slots.planner.interrupted).toBe(false);
    task.send('session.input', { session, key: 'interrupt', isRecorded: true });
    expect(task.derived.slots.planner.interrupted).toBe(true);
  });

  it('gets no message after Escape during a pause', () => {
    const { task } = createInterruptedTask();
    task.send('pause');
    task.send('say', { text: 'stop' });
    expect(listPlannerDeliveries(task)).toEqual(['notice queued', 'message queued']);
  });

  it('can wait again after Escape and Send now', () => {
    const { task, startCall, noticeId } = createInterruptedTask();
    task.send('sendNow', { delivery: noticeId });
    task.submit();
    task.show('planner', 'working');
    task.dispatch();
    startCall('second');
    expect(task.derived.waitingCallId).toBe('second');
  });
});
