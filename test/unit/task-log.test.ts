import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { LogQuery } from '#protocol/inspector';
import { parseLog, replayLog } from '#shared/log/replay';
import { exportLog } from '../../apps/server/inspector/export.ts';
import { inspectSystem } from '../../apps/server/inspector/inspection.ts';
import { getStartupReport } from '../../apps/server/inspector/startup.ts';
import { openStore } from '../support/store.ts';
import { UUID } from '../support/charts.ts';
import { createLoggedTask } from '../support/logged.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

/** In one transaction that is never committed, so that no test waits for the disk. */
function createTempStore() {
  const tempDirectory = createTempDirectory();
  const store = openStore(tempDirectory.path);
  store.database.run('BEGIN');
  onTestFinished(() => {
    store.database.run('ROLLBACK');
    store.database.close();
    tempDirectory.remove();
  });
  return store;
}

function createReadyLoggedTask(store = createTempStore(), options = {}) {
  const task = createLoggedTask(store, options);
  task.bringUp('planner', 'executor');
  task.see(UUID);
  return task;
}

const exportAsJson = async (task) => JSON.stringify(await exportLog(task.system, task.history()));
const readLogPage = (task, query = {}) => task.history().getPage(LogQuery.parse(query));
const listEventTypes = async (task, query) => (await readLogPage(task, query)).items.map(({ event }) => event.type);

describe('the log', () => {
  test('pages from the newest entry to the oldest, each once', async () => {
    const task = createReadyLoggedTask();
    for (let count = 0; count < 1100; count++) task.send('server.restarted');

    const sequences = [];
    for (let before; before !== null;) {
      const { items, next } = await readLogPage(task, { before, limit: 333 });
      sequences.push(...items.map(({ sequence }) => sequence));
      before = next;
    }
    expect(sequences.length).toBeGreaterThan(1000);
    expect(sequences).toEqual(Array.from(sequences, (_, index) => task.stored.version - index));
    expect(sequences.at(-1)).toBe(1);
    expect(await listEventTypes(task, { actor: 'conversation' })).toEqual(['conversation.seen', 'session.screen']);
  });

  test('can be narrowed to each kind of entry, and to one actor', async () => {
    const task = createReadyLoggedTask();
    task.send('restart');
    task.send('unpause');
    task.send('server.restarted');
    task.dispatch();
    task.submit();
    task.pass(10_000);
    task.review('approved');
    task.report('done');
    task.review('approved', { caller: undefined });

    expect(await listEventTypes(task, { show: 'refusals' })).toEqual(['review', 'restart']);
    expect(await listEventTypes(task, { show: 'restarts' })).toEqual(['server.restarted', 'restart']);
    expect(await listEventTypes(task, { show: 'user' })).toEqual(['review', 'unpause', 'restart', 'create']);
    expect(await listEventTypes(task, { show: 'agents' })).toEqual(['report', 'review', 'dispatch']);
    expect(await listEventTypes(task, { show: 'deadlines' })).toEqual(['deadline']);
    expect(await listEventTypes(task, { show: 'screens', actor: 'slot:executor' })).toEqual(['session.screen']);
    expect(await listEventTypes(task, { show: 'refusals', actor: 'round' })).toEqual(['review']);
  });

  test('takes no text in an event for the mark of a filter', async () => {
    const task = createReadyLoggedTask();
    task.send('cancel', { round: '"type":"deadline" "caller":{ "actor":"conversation"', text: 'text' });
    expect(await listEventTypes(task, { show: 'deadlines' })).toEqual([]);
    expect(await listEventTypes(task, { show: 'agents' })).toEqual([]);
    expect(await listEventTypes(task, { show: 'refusals', actor: 'conversation' })).toEqual([]);
  });
});

describe('a moment of the log', () => {
  test('has the actors as they were then, on either side of a checkpoint', () => {
    const task = createReadyLoggedTask();
    const systems = new Map();
    while (task.stored.version < 70) task.send('server.restarted');
    while (task.stored.version < 130) {
      task.playRound();
      systems.set(task.stored.version, task.system);
    }
    for (const [sequence, system] of systems)
      expect(inspectSystem(task.system, task.history(), sequence).system).toEqual(system);
  });

  test("names each actor's last move, and what the entry changed", () => {
    const task = createLoggedTask(createTempStore());
    task.start('executor');
    task.show('executor', 'dialog', { dialog: 'trust' });
    const requested = task.stored.version;
    task.show('executor', 'idle');
    task.send('rename', { text: 'text' });

    const then = inspectSystem(task.system, task.history(), requested);
    expect(then.lastMoves['slot:executor']).toEqual(['slot.live.startup.starting stabilize 0']);
    expect(then.lastMoves['slot:planner']).toEqual(['slot.closed slot.start 0']);
    expect(then.changed['session:t-executor-1']).toEqual(['reading']);
    expect(then.changed.task).toEqual([]);

    const now = inspectSystem(task.system, task.history(), undefined);
    expect(now.lastMoves['slot:executor']).toContain('slot.live.startup stabilize 0');
    expect(now.lastMoves.task).not.toContain('task.lifecycle rename 0');
  });

  test("says what the agents' tools would be answered", () => {
    const task = createReadyLoggedTask();
    const readQueryResults = () =>
      Object.fromEntries(
        inspectSystem(task.system, task.history(), undefined).tools.map(({ tool, permission }) => [
          tool,
          permission.guard ?? 'allowed',
        ]),
      );

    expect(readQueryResults()).toMatchObject({ dispatch: 'allowed', report: 'namesAnotherRound' });
    task.dispatch();
    expect(readQueryResults()).toEqual({
      dispatch: 'roundIsOpen',
      finish: 'finishLeavesRoundOpen',
      ask: 'allowed',
      answer: 'namesNoQuestion',
      report: 'allowed',
      review: 'isInvalidTransition',
      cancel: 'allowed',
    });
  });
});

describe('a startup', () => {
  const listSteps = async (task, slot) =>
    (await getStartupReport(task.system, slot, task.history())).milestones.map(
      ({ type, reading }) => reading?.rule ?? type,
    );
  const emitOutput = (task, slot) => task.send('session.output', { session: task.session(slot) });

  test('lists the launch, the first output, each whole screen and the typed role, up to ready', async () => {
    const task = createLoggedTask(createTempStore());
    task.start('executor', { requiresRoleInput: true });
    emitOutput(task, 'executor');
    task.show('executor', 'unknown', { rule: 'half drawn' });
    task.show('executor', 'dialog', { dialog: 'login', rule: 'sign-in' });
    task.send('server.restarted');
    task.show('executor', 'idle', { rule: 'prompt' });
    task.submit();
    task.show('executor', 'working', { rule: 'after startup' });

    expect(await listSteps(task, 'executor')).toEqual([
      'launch',
      'started',
      'output',
      'sign-in',
      'serverRestarted',
      'prompt',
      'roleTyping',
      'roleSubmitted',
      'ready',
    ]);
    expect(await listSteps(task, 'planner')).toEqual(['launch', 'serverRestarted']);
  });

  test('shows its deadline while that runs, and then that the user marked it ready', async () => {
    const task = createLoggedTask(createTempStore());
    task.start('executor');
    const started = task.now;
    task.show('executor', 'unknown', { rule: 'none' });
    emitOutput(task, 'executor');
    expect(await getStartupReport(task.system, 'executor', task.history())).toMatchObject({
      finished: false,
      deadline: started + 30_000,
    });

    task.pass(30_000);
    task.send('markReady', { slot: 'executor' });
    expect(await listSteps(task, 'executor')).toEqual([
      'launch',
      'startedWithRole',
      'output',
      'none',
      'overdue',
      'markedReady',
      'ready',
    ]);
  });

  test('is that of the latest Session, and a resumed Codex gets no role', async () => {
    const task = createReadyLoggedTask();
    task.exit('planner');
    task.reopen();
    task.start('planner');
    task.exit('planner');
    expect(await listSteps(task, 'planner')).toEqual(['launch', 'started', 'exited']);
  });

  test('keeps its latest screens when it flickers, and says how many it left out', async () => {
    const task = createLoggedTask(createTempStore());
    task.start('executor');
    for (let index = 0; index < 100; index++)
      task.show('executor', index % 2 ? 'loading' : 'dialog', { rule: `screen ${index}` });

    const { milestones, omitted } = await getStartupReport(task.system, 'executor', task.history());
    expect(milestones.filter(({ reading }) => reading).length + omitted).toBe(100);
    expect(omitted).toBeGreaterThan(0);
    expect(milestones.at(-1).reading.rule).toBe('screen 99');
  });
});

describe('an export', () => {
  test('replays to the same end, whatever was done, typed or refused', async () => {
    const store = createTempStore();
    const slot = fc.constantFrom('planner', 'executor');
    const stray = fc.string().map((text) => `hunter2${text}`);
    const move = fc.oneof(
      fc
        .constantFrom('close', 'restart', 'pause', 'unpause', 'nudge', 'tell', 'server.restarted')
        .map((type) => (task) => task.send(type)),
      slot.map((name) => (task) => task.bringUp(name)),
      slot.map((name) => (task) => task.exit(name)),
      fc.constantFrom(3000, 60_000).map((time) => (task) => task.pass(time)),
      fc.constant((task) => task.reopen()),
      fc.constant((task) => task.dispatch()),
      fc.constant((task) => task.lastDelivery() && task.submit()),
      fc.constant((task) => task.derived.round && task.report('done')),
      fc.constant((task) => task.derived.round && task.review('approved')),
      stray.map((conversation) => (task) => task.reopen({ conversation })),
      stray.map((round) => (task) => task.send('cancel', { round, text: 'text' })),
      stray.map((delivery) => (task) => task.send('withdraw', { delivery })),
      stray.map((thread) => (task) => task.dispatch({ caller: { ...task.caller('planner'), thread } })),
      stray.map((session) => (task) => task.send('attest', { conversation: UUID, session, generation: 1 })),
    );

    const replays = fc.property(fc.array(move, { minLength: 10, maxLength: 40 }), async (moves) => {
      store.tasks.delete('t');
      const task = createReadyLoggedTask(store);
      for (const play of moves) play(task);
      // The state that a restarted server would load.
      task.system = store.tasks.load('t').system;

      const file = await exportAsJson(task);
      expect(file).not.toContain('hunter2');
      expect(replayLog(parseLog(file))).toMatchObject({ same: true, state: task.derived.state });
    });
    await fc.assert(replays, { seed: 5, numRuns: 40 });
  });

  test('still replays once the oldest entries have been dropped', async () => {
    const task = createReadyLoggedTask();
    task.playRound();
    while (task.stored.version < 300) task.send('server.restarted');
    task.stored = { ...task.stored, version: task.stored.version + 100_000 };
    task.playRound();

    const log = parseLog(await exportAsJson(task));
    expect(log.entries[0].sequence).toBeGreaterThan(1);
    expect(replayLog(log).same).toBe(true);
    expect(() => inspectSystem(task.system, task.history(), 1)).toThrow('no longer holds that entry');
    expect(await getStartupReport(task.system, 'planner', task.history())).toMatchObject({ milestones: [] });
  });

  test('of a Task with no log yet, as after an import, is its present state', async () => {
    const store = createTempStore();
    const task = createReadyLoggedTask(store);
    store.database.run('DELETE FROM log');
    expect(replayLog(parseLog(await exportAsJson(task)))).toMatchObject({ stepCount: 0, state: 'READY', same: true });
    expect(inspectSystem(task.system, task.history(), undefined).lastMoves.task).toEqual([]);
  });

  test('is told apart from its replay at the first entry that goes another way', async () => {
    const task = createReadyLoggedTask();
    task.playRound();
    const log = parseLog(await exportAsJson(task));
    const report = log.entries.find(({ event }) => event.type === 'report');
    report.event.status = 'failed';
    expect(replayLog(log)).toMatchObject({ same: false, divergence: { sequence: report.sequence } });
  });

  test('is told apart from its replay when only the end differs', async () => {
    const log = parseLog(await exportAsJson(createReadyLoggedTask()));
    log.end.actors.round.context.revision = 7;
    expect(replayLog(log)).toMatchObject({ same: false, divergence: null });
  });

  test('that was damaged is either replayed or refused with a cause', async () => {
    const task = createReadyLoggedTask();
    task.playRound();
    const file = await exportAsJson(task);
    const values = [...file.matchAll(/"[^"]*"|\d+/g)];

    const damage = fc.property(
      fc.constantFrom(...values),
      fc.constantFrom('null', '"other"', '{}', '[]', '-1', ''),
      ({ 0: value, index }, other) => {
        try {
          expect(
            replayLog(parseLog(file.slice(0, index) + other + file.slice(index + value.length))).stepCount,
          ).toBeGreaterThan(0);
        } catch (error) {
          expect(error).toMatchObject({ code: 'LOG_INVALID', detail: expect.stringContaining(': ') });
        }
      },
    );
    await fc.assert(damage, { seed: 5, numRuns: 200 });
  });
});
