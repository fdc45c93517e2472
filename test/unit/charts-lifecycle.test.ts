import { describe, expect, it } from 'vitest';
import { selectTaskStatus } from '#machines/selectors/task-state';
import { PREFLIGHT_OK } from '#machines/selectors/permissions';
import { createChartTask, OTHER_UUID, createReadyTask, UUID } from '../support/charts.ts';

describe('startup', () => {
  it('is READY only when both prompts are recognised, even in the middle of a turn', () => {
    const task = createChartTask();
    task.bringUp('planner');
    task.start('executor');
    expect(task.derived.state).toBe('STARTING');
    task.show('executor', 'working');
    expect([task.derived.state, selectTaskStatus(task.derived)]).toEqual(['READY', 'RUNNING']);
  });

  it('waits for the user at a dialog, however long, and refuses to be marked ready there', () => {
    const task = createChartTask();
    task.bringUp('executor');
    task.start('planner');
    task.show('planner', 'dialog', { dialog: 'trust' });
    task.pass(600_000);
    expect([task.derived.state, task.waits]).toEqual(['AWAITING_INPUT', ['trust']]);
    expect(task.send('markReady', { slot: 'planner' })).toBe('SLOT_BLOCKED');
  });

  it('is PARTIAL past the deadline on an unknown screen, and can still become ready', () => {
    const task = createChartTask();
    task.bringUp('planner');
    task.start('executor');
    task.pass(29_999);
    expect(task.derived.state).toBe('STARTING');
    task.pass(1);
    expect([task.derived.state, task.waits]).toEqual(['PARTIAL', ['overdue']]);
    task.show('executor', 'idle');
    expect(task.derived.state).toBe('READY');
  });

  it('never types a role twice', () => {
    const task = createChartTask();
    task.bringUp('planner');
    task.start('executor', { requiresRoleInput: true });
    task.show('executor', 'idle');
    task.send('delivery.uncertain', { delivery: 'd1', because: 'serverRestarted' });
    expect([task.derived.state, selectTaskStatus(task.derived)]).toEqual(['PARTIAL', 'ERROR']);
    expect(task.send('resend', { delivery: 'd1' })).toBe('ROLE_UNCERTAIN');
    expect(task.asked('type')).toHaveLength(1);
  });

  it('keeps a first request that was never sent for Restart Pair, and only that one', () => {
    const task = createChartTask({ request: 'first' });
    task.close();
    task.send('restart');
    task.bringUp('planner', 'executor');
    expect(task.asked('type')).toHaveLength(1);
    task.submit();
    task.send('restart');
    expect(task.derived.deliveries.map(({ state }) => state)).toEqual(['withdrawn', 'submitted']);
  });
});

describe('Reopen', () => {
  it('resumes the same Conversation and types nothing', () => {
    const task = createReadyTask();
    task.close();
    expect(task.derived.state).toBe('CLOSED');
    task.reopen();
    task.bringUp('planner', 'executor');
    expect(task.asked('launch').map(({ resume }) => resume)).toEqual([null, null, UUID, null]);
    expect([task.derived.state, task.asked('type')]).toEqual(['READY', []]);
  });

  it('waits for the previous Codex to exit, and overlapping Reopens join', () => {
    const task = createReadyTask();
    task.send('close');
    expect([task.reopen(), task.reopen()]).toEqual([undefined, undefined]);
    expect(task.asked('launch')).toHaveLength(2);
    task.exit('planner');
    expect(task.asked('launch').at(-1)).toMatchObject({ slot: 'planner', generation: 2 });
    expect(task.asked('launch')).toHaveLength(3);
  });

  it('starts only the executor when Codex is live', () => {
    const task = createReadyTask();
    expect(task.reopen()).toBe('NOTHING_TO_RECOVER');
    task.exit('executor');
    task.reopen();
    expect([task.derived.slots.planner.generation, task.derived.slots.executor.generation]).toEqual([1, 2]);
  });

  it('reserves nothing when it refuses', () => {
    const task = createChartTask();
    task.close();
    expect(task.reopen()).toBe('CONVERSATION_REQUIRED');
    expect(task.reopen({ conversation: UUID, preflightResult: { ...PREFLIGHT_OK, taken: true } })).toBe(
      'CONVERSATION_TAKEN',
    );
    expect(task.derived).toMatchObject({ state: 'CLOSED', conversation: { state: 'unavailable', id: null } });
  });

  it('does not bind a reserved Conversation that another program has open', () => {
    const task = createChartTask({ conversation: UUID });
    task.start('planner');
    task.show('planner', 'dialog', { dialog: 'conversationLocked' });
    task.see(UUID);
    expect(task.derived.conversation.state).toBe('reserved');
    task.show('planner', 'idle');
    expect(task.derived.conversation.state).toBe('bound');
  });
});

describe('a conflict', () => {
  it('survives Close, and only Return leaves it', () => {
    const task = createReadyTask();
    task.see(OTHER_UUID);
    expect([task.derived.state, task.dispatch()]).toEqual(['FAILED', 'CONVERSATION_CONFLICT']);
    task.close();
    expect([task.reopen({ conversation: UUID }), task.send('restart')]).toEqual(Array(2).fill('CONVERSATION_CONFLICT'));
    task.send('return', { preflightResult: PREFLIGHT_OK });
    expect(task.derived.conversation).toMatchObject({ state: 'bound', id: UUID });
    expect(task.timelineEntries.at(-1)).toMatchObject({
      type: 'returned',
      conversation: UUID,
      otherConversation: OTHER_UUID,
    });
  });

  it('is not latched by a subagent, nor by a Session that is being replaced', () => {
    const task = createReadyTask();
    task.see(OTHER_UUID, { record: 'notPrimary' });
    task.show('planner', 'idle', { titlePrefix: OTHER_UUID.slice(0, 29) });
    task.send('return', { preflightResult: PREFLIGHT_OK });
    task.see(OTHER_UUID);
    expect(task.derived.conversation.state).toBe('bound');
  });
});
