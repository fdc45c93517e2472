import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { describe, expect, test } from 'vitest';
import { version as ownVersion } from '#protocol/version';
import { getBuiltFilePath } from '../../apps/server/installation.ts';
import { withDatabase } from '../support/database.ts';
import { isRunning } from '../support/host.ts';
import {
  getCliErrorCode,
  createPair,
  createPairDriver,
  listPids,
  createReadyPair,
  getErrorCode,
} from '../support/pair.ts';
import { createTestTandem, startTestTandem } from '../support/running.ts';

/** A copy of the build that differs in its version and, if `protocol` is set, in its Session Host's protocol version. */
function createOtherRelease(tandem, { version, protocol }) {
  const dist = join(tandem.rootDirectory, 'release', 'dist');
  mkdirSync(join(dist, 'chunks'), { recursive: true });
  writeFileSync(join(dist, '../package.json'), '{ "type": "module" }');
  symlinkSync(getBuiltFilePath('../node_modules'), join(dist, '../node_modules'));

  const names = readdirSync(getBuiltFilePath(''), { recursive: true });
  for (const name of names.filter((each) => /^(chunks\/)?(tandem|host|workspace).*\.js$/.test(each))) {
    const source = readFileSync(getBuiltFilePath(name), 'utf8')
      .replace(/(?<=\bversion ?: ?")[\d.]+/g, (found) => (found === ownVersion ? version : found))
      .replace(/(?<=\bHOST_PROTOCOL ?= ?)\d+/, (own) => protocol ?? own);
    writeFileSync(join(dist, name), source);
  }
  return join(dist, 'tandem.js');
}

/** Stops the server as Ctrl-C does, and returns the single file that then contains its database. */
const stopServer = async (tandem) => {
  await tandem.kill('SIGTERM');
  return join(tandem.dataDirectory, 'tandem.db');
};

describe('a data directory', () => {
  test("gets one server of several that race, whatever the age of a killed one's lock", async ({ onTestFinished }) => {
    const tandem = await startTestTandem();
    const pair = await createReadyPair(tandem);
    await tandem.kill();

    const args = [getBuiltFilePath('tandem.js'), '--port', '0', '--no-open', '--json'];
    const competitors = [1, 2, 3, 4].map(() =>
      spawn(process.execPath, args, { cwd: tandem.repository, env: tandem.env }),
    );
    onTestFinished(async () => {
      await tandem.api('serverStop', { all: true }).catch(() => {});
      for (const competitor of competitors) competitor.kill();
    });
    const lines = await Promise.all(competitors.map((competitor) => once(createInterface(competitor.stdout), 'line')));

    const { url, pid } = tandem.readAddress();
    expect(lines.map(([line]) => JSON.parse(line).url)).toEqual(Array(4).fill(url));
    await expect
      .poll(() => competitors.filter(({ exitCode }) => exitCode !== 0).map((competitor) => competitor.pid))
      .toEqual([pid]);
    expect(await pair.getTask()).toMatchObject({ state: 'READY', slots: pair.first.slots });
    const { items } = await tandem.api('workspaceTaskLog', { id: pair.id });
    expect(items.filter(({ event }) => event.type === 'server.restarted')).toHaveLength(1);

    utimesSync(join(tandem.dataDirectory, 'server.lock'), 0, 0);
    expect(await tandem.runCliJson('--port', '0', '--no-open')).toMatchObject({ url });
  });

  test('with a long Chinese path works, also when it is reached through a link', async () => {
    const tandem = await startTestTandem({ dataName: join('数据 目录'.repeat(8), "it's-long-".repeat(8)) });
    const pair = await createReadyPair(tandem);
    await pair.dispatch();
    await tandem.kill();

    const link = join(tandem.rootDirectory, 'link');
    symlinkSync(tandem.dataDirectory, link);
    await tandem.start({ env: { TANDEM_HOME: link } });
    expect((await pair.getTask()).state).toBe('READY');
    expect(await pair.executor.call('report', { round: 'round-1', status: 'done' })).toEqual({
      refused: false,
      text: expect.stringContaining('round-1 is DONE'),
    });
  });

  test('whose server is suspended is not taken over, and the command says what to do', async () => {
    const tandem = await startTestTandem();
    const { pid } = tandem.readAddress();
    process.kill(pid, 'SIGSTOP');
    const { error } = await tandem.runCliJson('--port', '0', '--no-open').finally(() => process.kill(pid, 'SIGCONT'));
    expect(error).toMatchObject({ code: 'SERVER_SILENT', message: expect.stringContaining(`process ${pid}`) });
  });
});

describe('after an upgrade', () => {
  test('`tandem` replaces an older server and keeps its agents, and so does a downgrade', async () => {
    const tandem = createTestTandem();
    const program = createOtherRelease(tandem, { version: '0.0.9' });
    await tandem.start({ program });
    const pair = await createReadyPair(tandem);
    const older = await tandem.api('serverGet', {});
    expect(older.version).toBe('0.0.9');

    expect(await getCliErrorCode(tandem, './no-such-folder', '--no-open')).toBe('FOLDER_NOT_FOUND');
    expect(tandem.readAddress().pid).toBe(older.pid);

    await tandem.start();
    const newer = await tandem.api('serverGet', {});
    expect(newer).toMatchObject({ host: older.host, version: ownVersion });
    await expect.poll(() => isRunning(older.pid)).toBe(false);
    expect(await pair.getTask()).toMatchObject({ state: 'READY', slots: pair.first.slots });
    expect(readFileSync(join(tandem.dataDirectory, 'bin/workspace-message'), 'utf8')).toContain(
      getBuiltFilePath('workspace-message.js'),
    );

    await tandem.start({ program });
    expect(await tandem.api('serverGet', {})).toMatchObject({ host: older.host, version: '0.0.9' });
  });

  test('a Session Host of another protocol is left running, and the user is told how to finish', async () => {
    const tandem = createTestTandem();
    await tandem.start({ program: createOtherRelease(tandem, { version: '0.0.9', protocol: 0 }) });
    const pair = await createReadyPair(tandem);
    const { host } = await tandem.api('serverGet', {});

    await tandem.start();
    expect((await tandem.runCli(['--no-open'])).stderr).toMatch(/another version of Tandem.*`tandem stop --all`/);
    expect([await getErrorCode(tandem.createTask()), await getErrorCode(pair.runAction('Close'))]).toEqual([
      'HOST_INCOMPATIBLE',
      'HOST_INCOMPATIBLE',
    ]);
    const pids = [host.pid, ...listPids(pair.first)];
    expect(pids.filter(isRunning)).toEqual(pids);

    expect(await tandem.runCliJson('stop', '--all')).toEqual({ stopped: true });
    await expect.poll(() => pids.filter(isRunning)).toEqual([]);
    await tandem.start();
    await pair.runAction('Resume');
    expect((await pair.waitUntilIdle()).conversation).toEqual(pair.first.conversation);
  });
});

describe('a Session that no record explains', () => {
  test('is neither adopted nor ended, and blocks Reopen in its directory until it is ended or dismissed', async () => {
    const tandem = await startTestTandem();
    const pair = await createReadyPair(tandem);
    await pair.runAction('Close');
    const database = await stopServer(tandem);
    cpSync(database, `${database}.saved`);
    await tandem.start();
    await pair.runAction('Resume');
    const { planner, executor } = (await pair.waitUntilIdle()).slots;
    await pair.executor.say('Nobody knows me.');

    // The backup predates the Reopen, so it reuses the same generation number.
    cpSync(`${database}.saved`, await stopServer(tandem));
    await tandem.start();
    expect(await tandem.runCliJson('orphans')).toEqual(
      expect.arrayContaining(
        [planner, executor].map(({ sessionId, pid }) => ({ sessionId, pid, cwd: tandem.repository })),
      ),
    );
    expect((await tandem.runCli(['task', 'list'])).stderr).toContain('`tandem orphans`');
    expect((await tandem.runCliJson('orphans', 'screen', executor.sessionId)).text).toContain('Nobody knows me.');
    expect(await pair.runTool('executor', 'status')).toBe('TASK_CLOSED');

    await tandem.runCliJson('orphans', 'end', planner.sessionId);
    expect(await getCliErrorCode(tandem, 'task', 'reopen', pair.id)).toBe('SESSION_ORPHANED');
    expect(await tandem.runCliJson('orphans', 'dismiss', executor.sessionId)).toEqual([]);
    await tandem.kill();
    await tandem.start();

    await pair.runAction('Resume');
    await pair.waitUntil(({ slots }) => Object.values(slots).every(({ state }) => state === 'FAILED'));
    expect(await pair.runTool('executor', 'status')).toBe('CLAIMS_STALE');
    await pair.runAction('Resume');
    expect((await pair.waitUntilIdle()).conversation).toEqual(pair.first.conversation);
    await pair.runAction('Close');
    expect([planner.pid, executor.pid].filter(isRunning)).toEqual([executor.pid]);
  });

  test('is also one whose id is on record, with another intent', async () => {
    const tandem = await startTestTandem();
    const pair = await createReadyPair(tandem);
    const { sessionId, pid } = pair.first.slots.executor;
    await stopServer(tandem);
    withDatabase(tandem, (database) =>
      database
        .prepare(`UPDATE actors SET snapshot = json_set(snapshot, '$.context.agent', 'claude') WHERE address = ?`)
        .run(`session:${sessionId}`),
    );

    await tandem.start();
    expect((await pair.getTask()).state).toBe('PARTIAL');
    await pair.runAction('Close');
    expect(await tandem.runCliJson('orphans')).toMatchObject([{ sessionId, pid }]);
    expect(isRunning(pid)).toBe(true);
  });
});

test("a record that can't be read is kept, affects no other Task, and its Conversation can go on", async () => {
  const tandem = await startTestTandem();
  const [broken, sound] = await Promise.all([createReadyPair(tandem), createReadyPair(tandem)]);
  await broken.dispatch();
  const damage = [
    `UPDATE actors SET snapshot = '{"chart":' WHERE task = ? AND address = 'round'`,
    `UPDATE actors SET snapshot = json_set(snapshot, '$.value.lifecycle', 'gone') WHERE task = ? AND address = 'task'`,
    `UPDATE actors SET snapshot = json_set(snapshot, '$.context', json('{}')) WHERE task = ? AND address = 'task'`,
    `UPDATE actors SET version = 99 WHERE task = ?`,
    `DELETE FROM actors WHERE task = ? AND address = 'slot:terminal1'`,
    `UPDATE tasks SET record = 'null' WHERE id = ?`,
  ];
  const ids = [broken.id];
  for (const _ of damage.slice(1))
    ids.push((await (await createPair(tandem, { custom: ['cat', 'cat'] })).runAction('Close')).id);

  await stopServer(tandem);
  expect(await broken.report()).toEqual({ queued: true });
  const readRows = () =>
    withDatabase(tandem, (database) => database.prepare('SELECT * FROM actors WHERE task <> ?').all(sound.id));
  withDatabase(tandem, (database) => damage.forEach((sql, index) => database.prepare(sql).run(ids[index])));
  const before = readRows();

  await tandem.start();
  const { stdout, stderr } = await tandem.runCli(['task', 'list', '--json']);
  expect(JSON.parse(stdout)).toMatchObject([{ id: sound.id, state: 'READY' }]);
  for (const id of ids) {
    expect(stderr).toContain(`The record of Task ${id} can't be read.`);
    expect(await getErrorCode(tandem.api('workspaceTaskArchive', { id }))).toBe('TASK_UNREADABLE');
  }
  await sound.runAction('Close');
  await sound.runAction('Resume');
  await sound.waitUntilIdle();

  const { conversation } = broken;
  expect((await tandem.runCliJson('task', 'show', broken.id)).error.message).toContain(conversation);
  expect(await getErrorCode(tandem.createTask({ conversation }))).toBe('SESSION_ORPHANED');
  for (const { sessionId } of Object.values(broken.first.slots)) await tandem.api('orphanEnd', { session: sessionId });
  expect(await getErrorCode(sound.runAction('Resume', { conversation }))).toBe('CONVERSATION_MISMATCH');
  expect((await tandem.runCliJson('task', 'show', broken.id)).error.message).toContain(conversation);
  const successor = createPairDriver(tandem, (await tandem.createTask({ conversation })).id);
  await successor.waitUntilIdle();

  await stopServer(tandem);
  expect(readRows().filter(({ task }) => task !== successor.id)).toEqual(before);
  expect(readdirSync(join(tandem.dataDirectory, 'reports'))).toHaveLength(1);
});

test("a damaged Timeline is not blamed on an agent's call, and its cause is in the log", async () => {
  const tandem = await startTestTandem();
  const pair = await createReadyPair(tandem);
  await pair.dispatch();
  await stopServer(tandem);
  withDatabase(tandem, (database) => database.exec(`UPDATE timeline SET event = '{' WHERE round IS NOT NULL`));
  await tandem.start();

  expect(await pair.runTool('planner', 'status')).toBe('INTERNAL');
  expect(readFileSync(join(tandem.dataDirectory, 'server.log'), 'utf8')).toContain('SyntaxError');
});
