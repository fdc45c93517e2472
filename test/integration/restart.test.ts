import { cpSync, readdirSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { withDatabase } from '../support/database.ts';
import { isRunning } from '../support/host.ts';
import { killProcess, createPair, listPids, createReadyPair, getErrorCode } from '../support/pair.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';

const tandem = createSharedTandem();
const { scripted, api } = tandem;

const reports = join(tandem.dataDirectory, 'reports');
const getHostPid = async () => (await api('serverGet', {})).host.pid!;
const countEndedTurns = (pair, slot) => scripted.listEntries('turnEnded', { task: pair.id, slot }).length;

/** Kills the server, runs `whileStopped`, and starts a new server. */
async function runWithoutServer(whileStopped = async () => {}) {
  await tandem.kill();
  try {
    await whileStopped();
  } finally {
    await tandem.start();
  }
}

/** Moves every timer's due time back by one hour, to simulate downtime. */
const expireTimers = () => withDatabase(tandem, (database) => database.exec('UPDATE timers SET due = due - 3600000'));

describe('a killed server', () => {
  test('ends no agent, and the next adopts the Sessions and goes on with the round and the latch', async () => {
    const [pair, switched] = await Promise.all([createReadyPair(tandem), createReadyPair(tandem)]);
    await pair.dispatch();
    const other = await switched.planner.fork();
    await switched.waitUntil('FAILED');

    await runWithoutServer();
    expect(await pair.getTask()).toMatchObject({ state: 'READY', revision: 1, slots: pair.first.slots });
    expect(await switched.getTask()).toMatchObject({ state: 'FAILED', conversation: { state: 'conflict', other } });
    await pair.report();
    await pair.waitForPlannerPrompts(1);
    expect([pair.listLaunches().length, pair.listPrompts('executor').length]).toEqual([2, 1]);
  });

  test('leaves a waiting message to the next, which types it once to the prompt that came meanwhile', async () => {
    const pair = await createReadyPair(tandem);
    await pair.planner.startTurn();
    await pair.waitUntil(({ slots }) => slots.planner.activity === 'working');
    await pair.runAction('Say', { text: 'When you are free.' });

    await runWithoutServer(async () => {
      await pair.planner.finishTurn();
      await expect.poll(() => countEndedTurns(pair, 'planner')).toBe(2);
    });
    const { deliveries } = await pair.waitUntil(
      ({ deliveries }) => !['queued', 'typing'].includes(deliveries[0].state),
    );
    expect(deliveries).toMatchObject([{ state: 'submitted' }]);
    expect(pair.listPrompts('planner')).toEqual(['When you are free.']);
  });

  test('misses nothing: the next learns of a Conversation and an exit that both came meanwhile', async () => {
    scripted.setBehaviour('planner', { startup: ['trust'] });
    const pair = await createPair(tandem);
    await pair.waitUntil('AWAITING_INPUT');

    await runWithoutServer(async () => {
      await pair.planner.dismiss();
      await expect.poll(() => countEndedTurns(pair, 'planner')).toBe(1);
      await pair.planner.subagent();
      await pair.planner.exit(4);
      await expect.poll(() => isRunning(pair.listLaunches('planner')[0].pid)).toBe(false);
    });
    expect(await pair.waitUntil(({ conversation }) => conversation.state === 'bound')).toMatchObject({
      state: 'FAILED',
      conversation: { id: scripted.listEntries('conversation', { task: pair.id })[0].id },
      slots: { planner: { exit: { code: 4 } } },
    });
  });

  test('leaves its deadlines to the next, which fires those that have passed, and repeats nothing', async () => {
    const quiet = await createReadyPair(tandem);
    scripted.setBehaviour('planner', { records: 'none' });
    scripted.setBehaviour('executor', { startup: ['unknown'] });
    tandem.configure({ startupSeconds: 3000 });
    const slow = await createPair(tandem);
    await slow.waitUntil(({ slots }) => slots.planner.state === 'READY' && slots.executor.state === 'STARTING');
    await quiet.dispatch();

    await runWithoutServer(expireTimers);
    await slow.waitUntil(({ why, conversation }) => why.code === 'overdue' && conversation.because === 'noEvidence');
    await quiet.waitUntil(({ why }) => why.code === 'executorQuiet');
    expect([slow.listLaunches().length, quiet.listPrompts('executor').slice(1)]).toEqual([
      2,
      [expect.stringContaining('You have not reported')],
    ]);
    expect(tandem.stderrOutput).toBe('');
  });

  test('leaves a Close, and the Reopen that waits for it, to the next', async () => {
    scripted.setBehaviour('planner', { ignoreSignals: ['SIGHUP', 'SIGTERM'] });
    const [closing, reopening] = await Promise.all([createReadyPair(tandem), createReadyPair(tandem)]);
    scripted.setBehaviour('planner', {});
    const unanswered = [closing, reopening].map((pair) => getErrorCode(pair.runAction('Close')));
    await Promise.all([closing, reopening].map((pair) => pair.waitUntil('CLOSING')));
    await reopening.runAction('Resume');

    await runWithoutServer(expireTimers);
    await Promise.all([closing.waitUntil('CLOSED'), reopening.waitUntilIdle(), ...unanswered]);
    expect([closing, reopening].flatMap(({ first }) => listPids(first)).filter(isRunning)).toEqual([]);
    expect(reopening.listLaunches('planner').map(({ resume }) => resume)).toEqual([undefined, reopening.conversation]);
  });
});

describe('a report while no server runs', () => {
  test("is kept while its file can't be read, and lands when it can", async () => {
    const pair = await createReadyPair(tandem);
    await pair.dispatch();
    const [aside, target] = [join(tandem.rootDirectory, 'report-aside'), join(tandem.rootDirectory, 'report-target')];
    await runWithoutServer(async () => {
      expect(await pair.report()).toEqual({ queued: true });
      const file = join(reports, readdirSync(reports)[0]);
      renameSync(file, aside);
      symlinkSync(target, file);
    });
    expect((await pair.getTask()).round).toMatchObject({ status: 'SENT' });

    renameSync(aside, target);
    expect(await pair.runTool('planner', 'status')).toMatchObject({ round: { status: 'DONE' } });
    await expect.poll(() => readdirSync(reports)).toEqual([]);
    await pair.runAction('Close');
  });

  test("is queued, and lands before its executor's exit, once, even if its file outlasts a crash", async () => {
    const pair = await createReadyPair(tandem);
    await pair.dispatch();
    const copy = join(tandem.rootDirectory, 'reports-copy');

    await runWithoutServer(async () => {
      expect(await pair.report('working')).toEqual({ queued: true });
      expect(await pair.executor.call('report', { round: 'round-1', status: 'done', summary: 'Added.' })).toEqual({
        refused: false,
        text: expect.stringContaining('queued'),
      });
      expect(await pair.report('done', { round: 'round-9', summary: 'For no round.' })).toEqual({ queued: true });
      expect(await pair.report('done', { summary: 'x'.repeat(20_000) })).toBe('TOO_LARGE');
      expect(await pair.runTool('planner', 'dispatch', { instruction: 'More.' })).toBe('SERVER_DOWN');
      await killProcess(pair.first.slots.executor.pid);
      cpSync(reports, copy, { recursive: true });
    });
    expect((await pair.waitUntil('PARTIAL')).round).toMatchObject({ status: 'DONE', interrupted: false });
    await pair.waitForPlannerPrompts(1);

    await runWithoutServer(async () => cpSync(copy, reports, { recursive: true }));
    await expect.poll(() => readdirSync(reports)).toEqual([]);
    expect((await tandem.getTimeline(pair.id)).slice(3)).toMatchObject([
      { status: 'WORKING' },
      { status: 'DONE', text: 'Added.' },
      { type: 'reportRefused', refusal: 'ROUND_STALE', text: 'For no round.' },
      { type: 'exited', slot: 'executor' },
    ]);
    expect(pair.listPrompts('planner')).toHaveLength(1);
  });

  test('passes the same checks of its claims', async () => {
    const pair = await createReadyPair(tandem);
    await pair.dispatch();
    const sendReport = (slot, env) => pair.runTool(slot, 'report', { round: 'round-1', status: 'done' }, env);

    await runWithoutServer(() =>
      Promise.all([sendReport('executor', { TANDEM_SECRET: 'guess' }), sendReport('planner')]),
    );
    await expect.poll(() => readdirSync(reports)).toEqual([]);
    expect((await pair.getTask()).round.status).toBe('SENT');
    expect((await tandem.getTimeline(pair.id)).slice(3)).toMatchObject([{ refusal: 'CLAIMS_WRONG_SLOT' }]);
  });
});

describe('a lost Session Host', () => {
  test('shows its Sessions as ended, and what survived it is ended before Reopen', async () => {
    scripted.setBehaviour('planner', { ignoreSignals: ['SIGHUP'] });
    const pair = await createReadyPair(tandem);
    scripted.setBehaviour('planner', {});
    await pair.dispatch();

    await killProcess(await getHostPid());
    expect(await pair.waitUntil('FAILED')).toMatchObject({ status: 'EXITED', round: { interrupted: true } });
    await pair.runAction('Resume');
    expect((await pair.waitUntilIdle()).conversation).toEqual(pair.first.conversation);
    expect(listPids(pair.first).filter(isRunning)).toEqual([]);
    expect(scripted.listEntries('screen', { task: pair.id })).toEqual([]);
  });

  test('after a reboot leaves no Task READY, and one command reopens them all', async () => {
    const pairs = await Promise.all([createReadyPair(tandem), createReadyPair(tandem)]);
    await pairs[0].dispatch();
    const pids = [await getHostPid(), ...pairs.flatMap(({ first }) => listPids(first))];

    await runWithoutServer(async () => {
      await killProcess(pids[0]);
      await expect.poll(() => pids.filter(isRunning)).toEqual([]);
    });
    for (const { getTask, first } of pairs) {
      expect(await getTask()).toMatchObject({ state: 'FAILED', status: 'EXITED', conversation: first.conversation });
    }

    expect(await tandem.runCliJson('task', 'reopen', '--all')).toHaveLength(2);
    const [interrupted] = await Promise.all(pairs.map((pair) => pair.waitUntilIdle()));
    expect(interrupted).toMatchObject({ revision: 1, round: { status: 'SENT', interrupted: true } });
    expect(pairs.map((pair) => pair.listLaunches('planner')[1].resume)).toEqual(pairs.map((pair) => pair.conversation));
  });
});
