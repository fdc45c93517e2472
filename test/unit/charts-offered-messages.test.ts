import { describe, expect, it } from 'vitest';
import { createReadyTask } from '../support/charts.ts';

function replacePlannerSession(task) {
  task.exit('planner');
  task.reopen();
  task.start('planner');
}

describe('a message whose Session ended', () => {
  it('stays offered however many deliveries follow it', () => {
    const task = createReadyTask();
    task.show('planner', 'working');
    task.send('say', { text: 'unsent' });
    replacePlannerSession(task);
    task.show('planner', 'idle');
    for (let index = 0; index < 12; index++) {
      task.send('say', { text: `later-${index}` });
      task.submit();
    }
    expect(task.waits).toEqual(['messageUnsent']);
  });

  it("stays uncertain after a paste, and the next Session's turn is no evidence for it", () => {
    const task = createReadyTask();
    task.show('planner', 'unknown');
    task.send('say', { text: 'pasted' });
    task.send('sendNow', { delivery: 'd1' });
    task.send('delivery.uncertain', { delivery: 'd1', because: 'leftToUser' });
    replacePlannerSession(task);
    task.show('planner', 'working');
    expect(task.waits).toEqual(['deliveryUncertain']);
  });

  it('counts towards the limit of 20 waiting deliveries', () => {
    const task = createReadyTask();
    task.send('pause');
    for (let index = 0; index < 20; index++) task.send('say', { text: `text-${index}` });
    replacePlannerSession(task);
    expect(task.send('say', { text: 'text-20' })).toBe('DELIVERY_QUEUE_FULL');
  });
});
