import { selectDerivedState } from '#machines/selectors/task-state';
import { PREFLIGHT_OK } from '#machines/selectors/permissions';
import { createSystem, step } from '#machines/engine/step';
import { selectBlockers } from '#machines/selectors/blockers';

export const UUID = '01a2d6e2-bcea-79a1-a3c3-8c3750000001';
export const OTHER_UUID = '01a2d6e2-ffff-79a1-a3c3-8c3750000002';

/** A Task on the charts alone. Its snapshots pass through real JSON after every step, as they do in the database. */
export function createChartTask({ mode = 'default', id = 't', parent = null, ...create } = {}) {
  const agents = parent ? ['antigravity'] : ['codex', 'antigravity'];
  const task = {
    now: 0,
    system: createSystem({ id, mode, agents, parent }, 0),
    effects: [],
    timelineEntries: [],

    get derived() {
      return selectDerivedState(task.system);
    },
    get waits() {
      return selectBlockers(task.system, task.derived).map(({ code }) => code);
    },

    /** Gives the refusal's code, if there is one. */
    send(type, fields = {}) {
      const outcome = step(task.system, { type, ...fields }, task.now);
      task.system = JSON.parse(JSON.stringify(outcome.system));
      task.effects.push(...outcome.effects);
      task.timelineEntries.push(...outcome.timelineEntries);
      return outcome.ruling?.refusal;
    },
    pass(milliseconds) {
      task.now += milliseconds;
      for (const { actor, name, due } of task.system.timers) {
        if (due <= task.now) task.send('deadline', { actor, timer: name });
      }
    },
    asked: (type) => task.effects.filter((effect) => effect.type === type),

    session: (slot) => task.system.actors[`slot:${slot}`].context.session,
    start: (slot, fields = {}) =>
      task.send('session.started', {
        session: task.session(slot),
        pid: 1,
        requiresRoleInput: false,
        startupSeconds: 30,
        ...fields,
      }),
    show: (slot, kind, { titlePrefix = null, ...reading } = {}) =>
      task.send('session.screen', {
        session: task.session(slot),
        reading: { kind, rule: 'test', ...reading },
        titlePrefix,
      }),
    exit: (slot) => task.send('session.exited', { session: task.session(slot), code: 0, signal: null }),
    see: (conversation, fields = {}) =>
      task.send('conversation.seen', {
        session: task.session('planner'),
        conversation,
        record: 'valid',
        taken: false,
        ...fields,
      }),
    bringUp(...slots) {
      for (const slot of slots) {
        task.start(slot);
        task.show(slot, 'idle');
      }
    },
    reopen: (fields = {}) => task.send('reopen', { preflightResult: PREFLIGHT_OK, ...fields }),
    close() {
      task.send('close');
      task.exit('planner');
      task.exit('executor');
    },

    caller(slot) {
      const { session, generation } = task.derived.slots[slot];
      return { slot, session, generation, thread: slot === 'planner' ? UUID : undefined };
    },
    dispatch: (fields = {}) =>
      task.send('dispatch', { caller: task.caller('planner'), text: 'instruction', roundLimit: 10, ...fields }),
    report: (status, fields = {}) =>
      task.send('report', {
        caller: task.caller('executor'),
        round: task.derived.round.id,
        status,
        text: 'report',
        queued: false,
        ...fields,
      }),
    review: (verdict, fields = {}) =>
      task.send('review', {
        caller: task.caller('planner'),
        round: task.derived.round.id,
        verdict,
        text: 'verdict',
        ...fields,
      }),
    captureEnd: (checkSeconds = null) => task.send('round.captured', { round: task.derived.round.id, checkSeconds }),

    lastDelivery: () => task.derived.deliveries.at(-1),
    /** Takes the newest delivery through its capture, if it has one, and its typing. */
    submit() {
      const delivery = task.lastDelivery().id;
      task.send('delivery.captured', { delivery });
      task.send('delivery.submitted', { delivery });
    },
  };
  task.send('create', { preflightResult: PREFLIGHT_OK, ...create });
  return task;
}

/** A READY Task, bound to `UUID`. */
export function createReadyTask() {
  const task = createChartTask();
  task.bringUp('planner', 'executor');
  task.see(UUID);
  return task;
}
