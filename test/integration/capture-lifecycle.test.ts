import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseLog, replayLog } from '#shared/log/replay';
import { Database } from '../../apps/server/database/database.ts';
import { ArtifactRepository } from '../../apps/server/rounds/repository.ts';
import { TaskRepository } from '../../apps/server/database/task-repository.ts';
import { moveProject, NEUTRAL_DIRECTORY, getFixturePath } from '../databases/stored.ts';
import { withDatabase } from '../support/database.ts';
import { createPairDriver } from '../support/pair.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { createTestTandem, startTestTandem } from '../support/running.ts';
import { writeFiles } from '../support/temp-directory.ts';

/** On SIGUSR2, fires the server's pending timers of about a minute, which is the capture timeout. */
const TIMER_PRELOAD = `
  const { setTimeout, clearTimeout } = globalThis;
  const callbacks = new Map();
  globalThis.setTimeout = (callback, delay, ...args) => {
    const timer = setTimeout(callback, delay, ...args);
    if (delay > 30_000 && delay <= 60_000) callbacks.set(timer, callback);
    return timer;
  };
  globalThis.clearTimeout = (timer) => (callbacks.delete(timer), clearTimeout(timer));
  process.on('SIGUSR2', () => callbacks.forEach((callback) => callback()));`;

/** A server whose `git status` blocks between `stallGit` and `resumeGit`. */
async function startStallableServer() {
  const tandem = createTestTandem();
  const [binDirectory, gate, marker] = ['bin', 'gate', 'stalled'].map((name) => join(tandem.rootDirectory, name));
  const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const wrapper = `#!/bin/sh
    case " $* " in *' status '*) while [ -e '${gate}' ]; do touch '${marker}'; sleep 0.05; done; esac
    exec '${git}' "$@"`;
  mkdirSync(binDirectory);
  writeFileSync(join(binDirectory, 'git'), wrapper, { mode: 0o755 });
  tandem.env.PATH = `${binDirectory}:${tandem.env.PATH}`;
  await tandem.start({ nodeArgs: ['--import', `data:text/javascript,${encodeURIComponent(TIMER_PRELOAD)}`] });

  return {
    tandem,
    stallGit: () => writeFileSync(gate, ''),
    resumeGit: () => rmSync(gate),
    waitUntilStalled: () => expect.poll(() => existsSync(marker)).toBe(true),
  };
}

const timeouts = {
  'while the server runs': (tandem) => process.kill(tandem.readAddress().pid, 'SIGUSR2'),
  async 'while the server is down'(tandem) {
    await tandem.kill();
    withDatabase(tandem, (database) => database.exec(`UPDATE timers SET due = 0 WHERE name LIKE '%captureTimeout%'`));
    await tandem.start();
  },
};

const listCaptures = (tandem, { id }) => readdirSync(join(tandem.dataDirectory, 'tasks', id, 'captures'));

describe.for(Object.entries(timeouts))('a capture that times out %s', ([, expireTimeout]) => {
  test("at a round's start fails, and is not completed late", async () => {
    const { tandem, stallGit, resumeGit, waitUntilStalled } = await startStallableServer();
    const task = await createReviewFixture(tandem);
    stallGit();
    await createPairDriver(tandem, task.id).planner.call('dispatch', { instruction: 'Do the work.' });
    await waitUntilStalled();

    await expireTimeout(tandem);
    await tandem.waitUntil(task.id, ({ round }) => round.delivery === 'submitted');
    writeFiles(task.cwd, { 'early.txt': 'text\n' });
    resumeGit();
    await task.report();

    expect(await task.getEvidence()).toMatchObject({ capture: 'failed', failure: 'The capture timed out after 60 s.' });
    expect(await task.callChangesTool()).toMatch(/could not be captured.*timed out after 60 s/);

    await task.review();
    await task.dispatch();
    writeFiles(task.cwd, { 'next.txt': 'text\n' });
    await task.report();
    expect(await task.listDiffPaths({ round: 'round-2' })).toEqual(['next.txt']);
  });

  test("at a round's end fails, and the check is not run, with the cause", async () => {
    const { tandem, stallGit, waitUntilStalled } = await startStallableServer();
    await tandem.runCli(['project', 'check', 'touch checked', '--no-sandbox']);
    const task = await createReviewFixture(tandem);
    await task.dispatch();
    stallGit();
    await task.executor.call('report', { round: 'round-1', status: 'done', summary: 'It is done.' });
    await waitUntilStalled();

    await expireTimeout(tandem);

    await expect.poll(task.listPlannerPrompts).toEqual([expect.stringContaining("The Project's check could not run")]);
    expect((await tandem.getTask(task.id)).round.check).toBe('notRun');
    expect(await task.getEvidence()).toMatchObject({
      capture: 'failed',
      check: { outcome: 'notRun', output: expect.stringContaining('timed out after 60 s') },
    });
    expect(await task.callChangesTool()).toMatch(/`touch checked` did not run.*capture of the round's end timed out/s);
    expect(existsSync(join(task.cwd, 'checked'))).toBe(false);
  });
});

test('a check that is skipped because the Task closed during the capture says so', async () => {
  const { tandem, stallGit, resumeGit, waitUntilStalled } = await startStallableServer();
  await tandem.runCli(['project', 'check', 'true', '--no-sandbox']);
  const task = await createReviewFixture(tandem);
  await task.dispatch();
  stallGit();
  await task.executor.call('report', { round: 'round-1', status: 'done', summary: 'It is done.' });
  await waitUntilStalled();

  await tandem.api('workspaceTaskClose', { id: task.id });
  resumeGit();

  await expect
    .poll(() => task.getEvidence())
    .toMatchObject({
      capture: 'complete',
      check: { outcome: 'notRun', output: expect.stringContaining('the Task was closed') },
    });
});

describe('edits that the executor makes after a cancellation', () => {
  async function cancelDuringTurn() {
    const tandem = await startTestTandem();
    tandem.scripted.setBehaviour('executor', { holdTurns: true });
    const task = await createReviewFixture(tandem);
    await task.dispatch();
    writeFiles(task.cwd, { 'before.txt': 'text\n' });
    await tandem.api('roundCancel', { id: task.id, round: 'round-1' });
    expect(await task.listDiffPaths({ round: 'round-1' })).toEqual(['before.txt']);
    writeFiles(task.cwd, { 'after.txt': 'written on\n' });
    return { tandem, task };
  }

  test('are shown with that round until it stops, through a crash', async () => {
    const { tandem, task } = await cancelDuringTurn();
    expect(await task.listDiffPaths({ round: 'round-1', part: 'later' })).toEqual(['after.txt']);

    await tandem.kill();
    writeFiles(task.cwd, { 'during-crash.txt': 'text\n' });
    await tandem.start();
    await task.executor.finishTurn();
    await expect.poll(() => listCaptures(tandem, task)).toEqual([]);
    writeFiles(task.cwd, { 'unrelated.txt': 'text\n' });

    expect(await task.listDiffPaths({ round: 'round-1' })).toEqual(['before.txt']);
    expect(await task.listDiffPaths({ round: 'round-1', part: 'later' })).toEqual(['after.txt', 'during-crash.txt']);
    expect(await task.callChangesTool()).toMatch(/## Edited after the cancellation.*\+written on/s);
    const { stdout } = await tandem.runCli(['task', 'timeline', task.id, '--markdown']);
    expect(stdout).toContain('**Edited after the cancellation:** 2 files');
  });

  test('stay with that round while the next instruction waits', async () => {
    const { tandem, task } = await cancelDuringTurn();
    await createPairDriver(tandem, task.id).runTool('planner', 'dispatch', { instruction: 'Do something else.' });
    await tandem.waitUntil(task.id, ({ round }) => round.id === 'round-2');
    writeFiles(task.cwd, { 'after-dispatch.txt': 'text\n' });

    await task.executor.finishTurn();
    await tandem.waitUntil(task.id, ({ round }) => round.delivery === 'submitted');
    writeFiles(task.cwd, { 'next.txt': 'text\n' });

    expect(await task.listDiffPaths({ round: 'round-1', part: 'later' })).toEqual(['after-dispatch.txt', 'after.txt']);
    expect(await task.listDiffPaths({ round: 'round-2' })).toEqual(['next.txt']);
  });

  test("overlap another Task's round", async () => {
    const { tandem, task } = await cancelDuringTurn();
    const other = await createReviewFixture(tandem);
    await other.dispatch();
    expect((await other.getEvidence()).overlaps).toMatchObject([{ task: task.id }]);
    expect((await task.getEvidence()).overlaps).toMatchObject([{ task: other.id }]);
  });
});

test('Restart Pair in mid-round ends the capture, and later rounds do not overlap it', async () => {
  const tandem = await startTestTandem();
  const other = await createReviewFixture(tandem);
  tandem.scripted.setBehaviour('planner', { records: 'none' });
  const { id } = await tandem.createTask();
  await tandem.waitUntil(id, 'READY');
  await createPairDriver(tandem, id).dispatch();
  await tandem.waitUntil(id, ({ round }) => round.delivery === 'submitted');
  writeFiles(other.cwd, { 'half.txt': 'text\n' });

  await tandem.api('workspaceTaskRestart', { id });

  expect(await tandem.api('roundEvidence', { id, round: 'round-1' })).toMatchObject({ capture: 'complete' });
  await other.dispatch();
  writeFiles(other.cwd, { 'other.txt': 'text\n' });
  expect((await other.getEvidence()).overlaps).toEqual([]);
  expect((await tandem.api('diffGet', { id, round: 'round-1' })).files).toMatchObject([{ path: 'half.txt' }]);
  await expect.poll(() => listCaptures(tandem, { id })).toEqual([]);
});

test("a round that is cancelled during its worktree's setup is never captured", async () => {
  const tandem = await startTestTandem();
  await tandem.runCli(['project', 'setup', 'until [ -e ../go ]; do sleep 0.05; done']);
  const task = await createReviewFixture(tandem, { worktree: true });
  await tandem.waitUntilIdle(task.id);
  await createPairDriver(tandem, task.id).runTool('planner', 'dispatch', { instruction: 'Do the work.' });

  await tandem.api('roundCancel', { id: task.id, round: 'round-1' });
  writeFiles(task.cwd, { '../go': '' });
  await task.dispatch();

  expect(await task.getEvidence()).toMatchObject({ capture: 'none' });
  expect(listCaptures(tandem, task)).toEqual(['round-2']);
});

describe('a database of format 1', () => {
  function createUpgradingTandem() {
    const tandem = createTestTandem();
    cpSync(getFixturePath('version-1.db'), join(tandem.dataDirectory, 'tandem.db'));
    withDatabase(tandem, (database) => moveProject(database, NEUTRAL_DIRECTORY, tandem.repository));
    const { tasks } = JSON.parse(readFileSync(getFixturePath('version-1.json'), 'utf8'));
    return { tandem, ids: tasks.map(({ task }) => task.id) };
  }

  test('has its leaked captures ended, and keeps the capture of its open round', () => {
    const { tandem, ids } = createUpgradingTandem();
    const [openId, finishedId] = [ids[0], ids.at(-1)];
    withDatabase(tandem, (database) => {
      const leak = `UPDATE evidence SET ended = ${Number.MAX_SAFE_INTEGER},
        record = json_remove(json_set(record, '$.capture', 'open'), '$.endedAt') WHERE task = ? AND round = 'round-1'`;
      database.prepare(leak).run(finishedId);
      const overlaps = JSON.stringify([{ task: finishedId, title: 'Two rounds', round: 'round-1' }]);
      const update = `UPDATE evidence SET record = json_set(record, '$.overlaps', json(?)) WHERE task = ?`;
      database.prepare(update).run(overlaps, openId);
    });

    const database = new Database(join(tandem.dataDirectory, 'tandem.db'));
    const evidence = new ArtifactRepository(database);

    expect(evidence.get(finishedId, 'round-1')).toMatchObject({ capture: 'failed', failure: expect.any(String) });
    expect(evidence.get(finishedId, 'round-2')).toMatchObject({ capture: 'complete' });
    expect(evidence.get(openId, 'round-1')).toMatchObject({ capture: 'open', overlaps: [] });
    expect(evidence.listOverlaps(openId, 'round-1')).toEqual([]);
    expect(new TaskRepository(database).load(openId).system.actors.round.value.capture).toBe('open');
    database.close();
  });

  test('has logs that replay as recorded', async () => {
    const { tandem, ids } = createUpgradingTandem();
    await tandem.start();
    await tandem.waitUntil(ids[0], ({ round }) => round.interrupted);

    for (const id of ids) {
      const log = parseLog((await tandem.runCli(['task', 'export', id])).stdout);
      expect(replayLog(log)).toMatchObject({ same: true, divergence: null });
    }
  });
});
