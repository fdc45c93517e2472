/** A whole data directory that the release with format 1 wrote. See fixtures/databases/README.md. */
import { execFileSync } from 'node:child_process';
import { globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { getFixturePath, moveProject, readStoredContents, replaceProjectPath } from '../databases/stored.ts';
import { withDatabase } from '../support/database.ts';
import { createPairDriver } from '../support/pair.ts';
import { createTestTandem } from '../support/running.ts';
import { runGit } from '../support/temp-directory.ts';

const ORIGINAL_ROOT = '/srv/sample';
const FILES_WITH_PATHS = [
  'expected.json',
  'data/launches/*',
  'data/tasks/*/captures/*/objects/info/alternates',
  'data/tasks/*/sessions/*/profile.json',
  'data/worktrees/*/.git',
  'shop/.git/worktrees/*/gitdir',
];

/** Extracts the archive into a new Tandem's root directory, and rewrites the absolute paths in it. */
function extractDataDirectory() {
  const tandem = createTestTandem();
  const { rootDirectory, repository } = tandem;
  rmSync(repository, { recursive: true });
  execFileSync('tar', ['-xzf', getFixturePath('data-directory-1.tar.gz'), '--no-same-owner', '-C', rootDirectory]);

  const replacements = [
    [`${ORIGINAL_ROOT}/shop`, repository],
    [ORIGINAL_ROOT, rootDirectory],
  ];
  for (const [from, to] of replacements) {
    withDatabase(tandem, (database) => moveProject(database, from, to));
    for (const name of globSync(FILES_WITH_PATHS, { cwd: rootDirectory })) {
      const path = join(rootDirectory, name);
      writeFileSync(path, replaceProjectPath(readFileSync(path, 'utf8'), from, to));
    }
  }
  const expected = JSON.parse(readFileSync(join(rootDirectory, 'expected.json'), 'utf8'));
  const [checkingTask, worktreeTask] = expected.tasks.map(({ task }) => task);
  return { tandem, expected, checkingTask, worktreeTask };
}

test('keeps its rounds, comments and diffs, fires its pending timer, and goes on in its worktree', async () => {
  const { tandem, expected, checkingTask, worktreeTask } = extractDataDirectory();
  expect([checkingTask.round.check, worktreeTask.round.status]).toEqual(['running', 'SENT']);
  await tandem.start();

  // The check's stored timer is overdue. Without it, the check would run again and end as `timedOut`.
  const checked = await tandem.waitUntil(checkingTask.id, ({ round }) => round.check !== 'running');
  expect(checked.round).toMatchObject({ status: 'DONE', check: 'notRun' });
  await tandem.waitUntil(worktreeTask.id, ({ round }) => round.interrupted);

  const { projects, tasks } = await readStoredContents(tandem);
  expect(projects).toEqual(expected.projects);
  for (const [index, { timeline, comments }] of expected.tasks.entries()) {
    expect(tasks[index].timeline.slice(0, timeline.length)).toMatchObject(timeline);
    expect(tasks[index].comments).toEqual(comments);
  }
  expect(tasks[1].comments).toHaveLength(1);
  for (const { id, scope, files } of expected.diffs) {
    expect(files).not.toEqual([]);
    expect((await tandem.api('diffGet', { id, ...scope })).files).toMatchObject(files);
  }

  const { id, cwd, conversation } = worktreeTask;
  const pair = createPairDriver(tandem, id);
  tandem.scripted.createConversation({ id: conversation.id, cwd });
  await pair.runAction('Resume');
  expect(await pair.waitUntilIdle()).toMatchObject({ conversation, round: { id: 'round-2', interrupted: true } });
  await tandem.api('worktreeCommit', { id, message: 'Add a greeting' });
  expect(runGit(cwd, 'show', 'HEAD:hello.txt').trim()).toBe('hello');
  expect(await pair.dispatch()).toBe('round-3');
  expect(tandem.readLog()).not.toContain('Error');
});

test('has a log that replays as recorded, both as that release exported it and after the migration', async () => {
  const { tandem, worktreeTask } = extractDataDirectory();
  const replayLog = async (file, input) =>
    JSON.parse((await tandem.runCli(['--json', 'replay', file], { input })).stdout);
  expect(await replayLog(join(tandem.rootDirectory, 'exported-log.json'))).toMatchObject({ same: true });

  await tandem.start();
  await tandem.waitUntil(worktreeTask.id, ({ round }) => round.interrupted);
  const { stdout } = await tandem.runCli(['task', 'export', worktreeTask.id]);
  expect(await replayLog('-', stdout)).toMatchObject({ same: true });
});
