import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isRunning } from '../support/host.ts';
import { getCliErrorCode, listPids, createReadyPair, getErrorCode } from '../support/pair.ts';
import { startTestTandem } from '../support/running.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createTandem } from '../support/tandem.ts';

const DISK_BYTES = 16 * 2 ** 20;

const mountTmpfs = (tempDirectory) =>
  spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${DISK_BYTES}`, 'tmpfs', tempDirectory]).status === 0;
const unmountTmpfs = (tempDirectory) => spawnSync('umount', ['--lazy', tempDirectory]);

function canMountTmpfs() {
  const tempDirectory = createTempDirectory();
  const isAllowed = mountTmpfs(tempDirectory.path);
  if (isAllowed) unmountTmpfs(tempDirectory.path);
  tempDirectory.remove();
  return isAllowed;
}

/** A Tandem whose data directory is a tmpfs of `DISK_BYTES`. */
async function createSmallDiskFixture() {
  const tandem = createTandem();
  const fillerFile = join(tandem.dataDirectory, 'ballast');
  const freeDisk = () => rmSync(fillerFile, { force: true });
  mountTmpfs(tandem.dataDirectory);
  onTestFinished(async () => {
    freeDisk();
    await tandem.runCli(['stop', '--all']);
    unmountTmpfs(tandem.dataDirectory);
    await tandem.dispose();
  });

  tandem.configure();
  const fillDisk = () =>
    expect(() => writeFileSync(fillerFile, Buffer.alloc(DISK_BYTES), { flag: 'a' })).toThrow('ENOSPC');
  return { tandem: await tandem.start(), fill: fillDisk, free: freeDisk };
}

/** A Tandem whose server can have its writes blocked by a file size limit, which needs no privilege. */
async function createSizeLimitFixture() {
  const tandem = await startTestTandem();
  const setFileSizeLimit = (size) =>
    execFileSync('prlimit', ['--pid', String(tandem.readAddress().pid), `--fsize=${size}:`]);
  return { tandem, fill: () => setFileSizeLimit(0), free: () => setFileSizeLimit('unlimited') };
}

const canMount = canMountTmpfs();
const canLimit = spawnSync('prlimit', ['--version']).status === 0;
const isStalled = async (tandem) => (await tandem.api('serverGet', {})).stalled;

const disks = [
  { name: 'a full disk', isPossible: canMount, setUp: createSmallDiskFixture },
  { name: 'a limit on the size of files', isPossible: canLimit, setUp: createSizeLimitFixture },
];

test.for(disks)('$name refuses each action, changes nothing, and loses no exit', async (disk, { skip }) => {
  skip(!disk.isPossible);
  const { tandem, fill, free } = await disk.setUp();
  const pair = await createReadyPair(tandem);
  await pair.dispatch();
  // No timer changes the Task during a turn.
  await pair.executor.startTurn();
  const before = await pair.waitUntil(({ slots }) => slots.executor.activity === 'working');
  const timeline = await pair.listTimelineTypes();

  fill();
  const errors = [
    await getErrorCode(tandem.createTask()),
    await getErrorCode(pair.runAction('Rename', { title: 'Never stored' })),
    await getErrorCode(pair.runAction('SaveImage', { type: 'image/png', base64: 'AAAA' })),
    await getCliErrorCode(tandem, 'task', 'close', pair.id),
    await pair.report(),
  ];
  expect(errors).toEqual(Array(5).fill('STORAGE_FAILED'));
  expect([await pair.getTask(), await pair.listTimelineTypes()]).toEqual([before, timeline]);
  expect(listPids(before).filter(isRunning)).toEqual(listPids(before));
  expect(pair.listLaunches()).toHaveLength(tandem.scripted.listEntries('launch').length);

  await pair.planner.exit(5);
  await expect.poll(() => isStalled(tandem)).toBe(true);
  expect((await tandem.runCli(['task', 'show', pair.id])).stderr).toContain('may be shown out of date');

  free();
  expect((await pair.waitUntil('FAILED')).slots.planner.exit).toMatchObject({ code: 5 });
  expect(await isStalled(tandem)).toBe(false);
  expect(await pair.report()).toMatchObject({ status: 'DONE', revision: 2 });
  await pair.executor.finishTurn();
  await pair.runAction('Resume');
  await pair.waitUntilIdle();
});

test.runIf(canMount)('a server that starts on a full disk shows the terminals, and catches up later', async () => {
  const { tandem, fill, free } = await createSmallDiskFixture();
  const pair = await createReadyPair(tandem);
  await pair.dispatch();
  await tandem.kill();
  expect(await pair.report()).toEqual({ queued: true });
  await pair.executor.exit();
  await expect.poll(() => isRunning(pair.first.slots.executor.pid)).toBe(false);

  fill();
  await tandem.start();
  expect(await isStalled(tandem)).toBe(true);
  expect(await tandem.readScreen(pair.id, 'planner')).toContain('I am ready');
  expect(await getErrorCode(pair.runAction('Close'))).toBe('STORAGE_FAILED');
  expect(readdirSync(join(tandem.dataDirectory, 'reports'))).toHaveLength(1);

  free();
  expect((await pair.waitUntil('PARTIAL')).round).toMatchObject({ status: 'DONE', interrupted: false });
  expect(await pair.waitForPlannerPrompts(1)).toEqual([expect.stringContaining('reported round-1 as done')]);
});

test.runIf(canMount)('with no room for a server or for a report, each says so, and the agents go on', async () => {
  const { tandem, fill, free } = await createSmallDiskFixture();
  const pair = await createReadyPair(tandem);
  await pair.dispatch();
  await tandem.kill('SIGTERM');

  fill();
  expect(await pair.report()).toBe('STORAGE_FAILED');
  expect(await tandem.runCli(['--port', '0', '--no-open'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(
      /^The data folder can't be written \(.*\), .* Free some disk space and try again\.\n$/,
    ),
  });

  free();
  await tandem.start();
  expect(await pair.getTask()).toMatchObject({ state: 'READY', revision: 1, slots: pair.first.slots });
  expect(await pair.report()).toMatchObject({ status: 'DONE' });
});
