import { once } from 'node:events';
import { existsSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { expireOldDiffs, readDiff, saveDiff } from '../../apps/server/rounds/stored-diffs.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { startTestTandem } from '../support/running.ts';
import { runGit, createTempDirectory, writeFiles } from '../support/temp-directory.ts';

test('a round shows the user and the planner what changed in it, and what was edited after its report', async () => {
  const tandem = await startTestTandem();
  const { repository } = tandem;
  writeFiles(repository, { 'earlier.txt': 'from before the round\n', '.gitignore': '.env\n' });
  const task = await createReviewFixture(tandem, { title: 'Greet <everyone>' });

  await task.dispatch('Add a greeting.');
  writeFiles(repository, { 'committed.txt': 'hello\n', '.env': 'KEY=1\n' });
  runGit(repository, 'add', '--all');
  runGit(repository, 'commit', '--quiet', '--message=Greet');
  expect(await task.listDiffPaths({ round: 'round-1' }), 'so far').toEqual(['committed.txt']);
  writeFiles(repository, { 'README.md': '# Greetings\n' });
  await task.report('Added it.');
  writeFiles(repository, { 'sneaked.txt': 'after DONE\n' });

  const { stdout: patch } = await tandem.runCli(['task', 'diff', task.id, '--round', ' Round-1 ']);
  const answer = await task.callChangesTool();
  expect(patch).toContain('-# Sample\n+# Greetings\n');
  expect(answer).toContain(patch);
  expect(answer).toMatch(/Added it\..*## Edited after the report.*\+after DONE/s);
  expect(answer).not.toMatch(/earlier|KEY/);

  await task.review('approved', 'Good.');
  writeFiles(repository, { 'afterwards.txt': 'after the verdict\n' });
  await expect.poll(() => readdirSync(join(tandem.dataDirectory, 'tasks', task.id, 'captures'))).toEqual([]);
  runGit(repository, 'reset', '--quiet', '--hard', 'HEAD~');
  runGit(repository, 'reflog', 'expire', '--expire=now', '--all');
  runGit(repository, 'gc', '--quiet', '--prune=now');

  expect((await tandem.runCliJson('task', 'diff', task.id, '--round', '1')).files).toMatchObject([
    { path: 'README.md', status: 'modified' },
    { path: 'committed.txt', status: 'added' },
  ]);
  expect((await tandem.runCli(['task', 'diff', task.id, '--round', 'round-1'])).stdout).toBe(patch);
  expect(await task.listDiffPaths({ round: 'round-1', part: 'later' })).toEqual(['sneaked.txt']);
  expect(runGit(repository, 'for-each-ref', '--format=%(refname)')).toBe('refs/heads/main\n');
  expect((await tandem.runCli(['task', 'timeline', task.id, '--markdown'])).stdout).toMatchInlineSnapshot(`
    "# Greet \\<everyone\\>

    ## Round 1: approved

    **Instruction**

    > Add a greeting.

    **Report**

    > Added it.

    **Changed:** 2 files, +2 -1

    - \`README.md\`
    - \`committed.txt\`

    **Edited after the report:** 1 file, +1 -0

    - \`sneaked.txt\`

    **Verdict**

    > Good.
    "
  `);
  expect(await tandem.runCliJson('task', 'diff', task.id, '--round', '../../x')).toMatchObject({
    error: { code: 'ROUND_NOT_FOUND' },
  });

  await tandem.api('workspaceTaskArchive', { id: task.id });
  await tandem.api('workspaceTaskDelete', { id: task.id });
  expect(existsSync(join(tandem.dataDirectory, 'tasks', task.id))).toBe(false);
  expect(tandem.readLog()).not.toContain('Error');
});

test('a long diff reaches the planner whole, in pages, and the page fetches its longest patch apart', async () => {
  const tandem = await startTestTandem();
  const task = await createReviewFixture(tandem);
  const createLines = (count) =>
    Array.from({ length: count }, (_, index) => `第 ${index} 行, of a long file\n`).join('');

  await task.dispatch();
  writeFiles(task.cwd, { 'long.txt': createLines(700) });
  await task.report();

  const count = Number(/\[Page 1 of (\d+)\./.exec(await task.callChangesTool())[1]);
  let read = '';
  for (let page = 1; page <= count; page++)
    read += (await task.callChangesTool({ page })).replace(/\n\[Page .*\]$/, '');
  expect(count).toBeGreaterThan(2);
  expect(read).toContain((await tandem.api('diffGet', { id: task.id, round: 'round-1' })).files[0].patch);
  await expect(task.callChangesTool({ page: count + 1 })).rejects.toThrow(`is ${count}`);

  writeFiles(task.cwd, { 'longer.txt': createLines(50_000) });
  const { files } = await tandem.api('diffList', { id: task.id });
  expect(files).toMatchObject([{ patch: expect.any(String) }, { path: 'longer.txt', additions: 50_000, patch: null }]);
  expect((await tandem.api('diffFile', { id: task.id, path: 'longer.txt' })).patch).toContain('第 49999 行');
});

test('rounds that overlap in one directory say so, and those before and after do not', async () => {
  const tandem = await startTestTandem();
  const [first, second] = await Promise.all(['First', 'Second'].map((title) => createReviewFixture(tandem, { title })));

  await first.dispatch();
  await second.dispatch();
  await first.report('', 'failed');
  await second.report('', 'failed');
  await second.dispatch();

  expect((await first.getEvidence()).overlaps).toEqual([{ task: second.id, title: 'Second', round: 'round-1' }]);
  expect(await second.callChangesTool({ round: 'round-1' })).toContain(
    'round-1 of the Task "First" ran in this folder',
  );
  expect((await second.getEvidence('round-2')).overlaps).toEqual([]);
});

test('a round goes on when its capture fails, and says why', async () => {
  const tandem = await startTestTandem();
  const task = await createReviewFixture(tandem);

  renameSync(join(task.cwd, '.git'), join(task.cwd, '.away'));
  await task.dispatch();
  renameSync(join(task.cwd, '.away'), join(task.cwd, '.git'));
  await task.report('Still reported.');

  await expect.poll(() => task.listPlannerPrompts().at(-1)).toContain('reported round-1 as done');
  expect(await task.callChangesTool()).toMatch(/could not be captured.*not a git repository.*Still reported/s);
  expect(await tandem.runCliJson('task', 'diff', task.id, '--round', 'round-1')).toMatchObject({
    error: { code: 'DIFF_UNAVAILABLE', message: expect.stringContaining('not a git repository') },
  });
});

test('a round keeps its start through a resend and a crash, and its diff when it is interrupted or cancelled', async () => {
  const tandem = await startTestTandem();
  const task = await createReviewFixture(tandem);
  const { id } = task;

  await task.dispatch();
  writeFiles(task.cwd, { 'begun.txt': 'text\n' });
  const { deliveries } = await tandem.waitUntilIdle(id);
  await tandem.api('deliveryResend', { id, delivery: deliveries.findLast(({ kind }) => kind === 'instruction').id });
  await tandem.waitUntil(id, ({ round }) => round.delivery === 'submitted');
  await tandem.kill();
  await tandem.start();
  await task.report();
  writeFiles(task.cwd, { 'late.txt': 'text\n' });
  await tandem.api('roundCancel', { id, round: 'round-1' });

  await task.dispatch();
  writeFiles(task.cwd, { 'half.txt': 'text\n' });
  await task.executor.exit();
  await tandem.waitUntil(id, ({ round }) => round.interrupted);
  expect(await task.getEvidence('round-2')).toMatchObject({ capture: 'complete', awaitsVerdict: false });
  writeFiles(task.cwd, { 'unrelated.txt': 'text\n' });

  expect(await task.listDiffPaths({ round: 'round-1' })).toEqual(['begun.txt']);
  expect(await task.listDiffPaths({ round: 'round-1', part: 'later' })).toEqual(['late.txt']);
  expect(await task.listDiffPaths({ round: 'round-2' })).toEqual(['half.txt']);
});

test('a page that lists the changes is told once of the next edit, and no one else is', async ({ onTestFinished }) => {
  const tandem = await startTestTandem();
  const [watchedTask, unseen] = await Promise.all([1, 2].map(() => tandem.createTask({ custom: ['cat', 'cat'] })));
  const { url, token } = tandem.readAddress();
  const stream = new WebSocket(`${url}/api/stream`, { headers: { authorization: `Bearer ${token}` } });
  onTestFinished(() => stream.close());
  const notifications = [];
  stream.on('message', (data) => notifications.push(...[JSON.parse(data)].filter(({ type }) => type === 'files')));
  await once(stream, 'open');

  await tandem.api('diffGet', { id: unseen.id });
  const expectNotificationCount = (count) =>
    expect.poll(() => notifications).toEqual(Array(count).fill({ type: 'files', id: watchedTask.id }));

  // The first notification only signals that the watcher has started.
  await tandem.api('diffList', { id: watchedTask.id });
  await expectNotificationCount(1);
  for (const count of [2, 3]) {
    await tandem.api('diffList', { id: watchedTask.id });
    writeFiles(tandem.repository, { [`${count}.txt`]: 'text\n', 'README.md': `${count}\n` });
    await expectNotificationCount(count);
  }

  // A Project that contains the data directory must not expose the token.
  runGit(tandem.rootDirectory, 'init', '--quiet');
  expect(runGit(tandem.rootDirectory, 'status', '--short', '--untracked-files=all')).not.toContain('data/');
});

test("a Task's oldest diffs expire when its quota is exceeded", async ({ onTestFinished }) => {
  const tempDirectory = createTempDirectory();
  onTestFinished(tempDirectory.remove);
  const task = { directory: tempDirectory.path };
  const diff = { files: [], total: 0 };
  const saveRoundDiff = (round) => saveDiff(task, { round, part: 'round' }, diff);
  const [bytes] = await Promise.all(['round-9', 'round-10', 'round-11'].map(saveRoundDiff));

  expect(await expireOldDiffs(task, 1000)).toEqual({ expired: new Set(), remainingBytes: 1000 - 3 * bytes });
  expect([...(await expireOldDiffs(task, 100)).expired]).toEqual(['round-9']);
  expect(await readDiff(task, { round: 'round-10', part: 'round' })).toEqual(diff);
  await expect(readDiff(task, { round: 'round-9', part: 'round' })).rejects.toThrow('ENOENT');
});
