import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { installGitFaults } from '../support/git-faults.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { createTestTandem } from '../support/running.ts';
import { writeScript } from '../support/script.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';
import { runShell } from '../support/shell-rounds.ts';
import type { Tandem } from '../support/tandem.ts';
import { createRepository, runGit } from '../support/temp-directory.ts';
import { readTreeState } from '../support/undo.ts';

const COMMIT = 'git add -A; git commit -qm Work --allow-empty';

/** A worktree whose base has `one.txt`, `two.txt` and `three.txt`, each with 20 lines. */
async function createFixture(tandem: Tandem, hasAgents = false) {
  runShell(tandem.repository, `seq 20 > one.txt; seq 31 50 > two.txt; seq 61 80 > three.txt; ${COMMIT}`);
  const pair = hasAgents ? await createReviewFixture(tandem, { worktree: true }) : undefined;
  const { id, cwd } = pair ?? (await tandem.createTask({ worktree: true, custom: ['cat', 'cat'] }));
  return {
    pair,
    id,
    cwd,
    commitToBase: (script: string) => runShell(tandem.repository, `${script}; ${COMMIT}`),
    readLines: (path: string) => readFileSync(join(cwd, path), 'utf8').trim().split('\n'),
    readState: () => [readTreeState(cwd), runGit(cwd, 'ls-files', '--stage'), runGit(cwd, 'rev-parse', 'HEAD')],
    readStatus: () => runShell(cwd, 'git status --short').toString(),
    getBaseStatus: () => tandem.api('worktreeBase', { id }),
  };
}

describe('on one server', () => {
  const tandem = createSharedTandem();

  test('Update merges the base, and uncommitted work stays staged, unstaged or untracked', async () => {
    const { id, cwd, commitToBase, readLines, readStatus } = await createFixture(tandem);
    runShell(
      cwd,
      `echo own > own.txt; ${COMMIT}; echo later | tee -a one.txt two.txt three.txt new.txt; git add two.txt`,
    );
    commitToBase('sed -i 1s/.*/base/ one.txt two.txt; mv three.txt moved.txt; ln -s one.txt link');
    expect(await tandem.runCliJson('task', 'worktree', id)).toMatchObject({ behind: 1, conflicts: [] });

    const { commit } = await tandem.runCliJson('task', 'update', id);
    expect(runGit(cwd, 'rev-parse', `${commit}^2`)).toBe(runGit(tandem.repository, 'rev-parse', 'HEAD'));
    expect(readStatus()).toBe(' M moved.txt\n M one.txt\nM  two.txt\n?? new.txt\n');
    expect([readLines('one.txt')[0], readLines('one.txt').at(-1), readLines('moved.txt').at(-1)]).toEqual([
      'base',
      'later',
      'later',
    ]);
    expect(await tandem.api('worktreeUpdate', { id })).toMatchObject({ commit, commitCount: 0 });
  });

  test('Update writes files as a checkout does, and leaves out what a sparse checkout lacks', async () => {
    const { id, cwd, commitToBase, readStatus } = await createFixture(tandem);
    const update = () => tandem.api('worktreeUpdate', { id });
    commitToBase(`echo '*.bat text eol=crlf' > .gitattributes; mkdir other; echo one | tee run.bat other/file`);
    await update();
    runShell(cwd, 'git sparse-checkout set included');
    const gitlink = `160000,${runGit(cwd, 'rev-parse', 'HEAD').trim()},library`;
    commitToBase(`echo two | tee -a run.bat other/file; mkdir library; git update-index --add --cacheinfo ${gitlink}`);

    await update();
    expect(readFileSync(join(cwd, 'run.bat'), 'utf8')).toBe('one\r\ntwo\r\n');
    expect([existsSync(join(cwd, 'other')), readStatus()]).toEqual([false, '']);
    runShell(tandem.repository, `git rm -qr library other run.bat .gitattributes; ${COMMIT}`);
  });

  test('a conflict, or an ignored file in the way, is named and changes nothing', async () => {
    const { id, cwd, commitToBase, readState, getBaseStatus } = await createFixture(tandem);
    runShell(cwd, 'echo secret > local.env; echo local.env > .gitignore');
    commitToBase('echo shared > local.env');
    await expect(tandem.api('worktreeUpdate', { id })).rejects.toMatchObject({
      detail: expect.stringContaining('overwrite local.env'),
    });

    runShell(cwd, `rm local.env; echo branch >> one.txt; ${COMMIT}; echo uncommitted >> two.txt`);
    commitToBase('echo base | tee -a one.txt two.txt three.txt');
    const state = readState();
    expect(await getBaseStatus()).toEqual({ behind: 2, isMerging: false, conflicts: ['one.txt', 'two.txt'] });
    const { code, stderr } = await tandem.runCli(['task', 'update', id]);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/one\.txt, two\.txt.*--resolve/s)]);
    expect(readState()).toEqual(state);
  });

  test('Update runs the hooks of git merge, and one that rejects it changes nothing', async () => {
    const { id, cwd, commitToBase, readState } = await createFixture(tandem);
    runShell(cwd, `echo own > own.txt; ${COMMIT}; echo later >> one.txt`);
    commitToBase('sed -i 1s/.*/base/ one.txt');
    const hooksPath = join(tandem.repository, '.git/hooks');
    onTestFinished(() => rmSync(hooksPath, { recursive: true }));
    writeScript(join(hooksPath, 'pre-merge-commit'), 'head -n 1 one.txt; exit 3');
    writeScript(join(hooksPath, 'commit-msg'), 'echo "Change-Id: 1" >> "$1"');
    writeScript(join(hooksPath, 'post-merge'), 'echo Installed');
    const update = (...flags: string[]) => tandem.runCliJson('task', 'update', id, ...flags);

    const before = readState();
    expect(await update()).toMatchObject({ error: { code: 'HOOKS_CHANGED' } });
    expect(JSON.stringify(await update('--trust-hooks'))).toContain('The pre-merge-commit hook exited with 3. base');
    expect(readState()).toEqual(before);

    rmSync(join(hooksPath, 'pre-merge-commit'));
    expect(await update('--trust-hooks')).toMatchObject({ commitCount: 1, output: 'Installed' });
    expect(runGit(cwd, 'log', '-1', '--format=%B')).toContain('Change-Id: 1');
  });

  test("a submodule moves to the base's commit, or nothing changes", async () => {
    const [project, library] = ['app', 'library'].map((name) =>
      createRepository(join(tandem.rootDirectory, name), { 'a.txt': 'one\n' }),
    );
    runShell(library, `echo two > a.txt; ${COMMIT}`);
    runShell(
      project,
      `git -c protocol.file.allow=always submodule add ../library; git -C library checkout HEAD^; ${COMMIT}`,
    );
    const { id, cwd } = await tandem.createTask({ project, worktree: true, custom: ['cat', 'cat'] });
    runShell(project, `git -C library checkout -; echo base > a.txt; ${COMMIT}`);
    runShell(cwd, 'echo mine > library/a.txt');

    const readState = () => [readTreeState(cwd), runGit(cwd, 'status', '--porcelain=2', '--branch')];
    const before = readState();
    await expect(tandem.api('worktreeUpdate', { id })).rejects.toMatchObject({
      detail: expect.stringMatching(/submodule[^]*a\.txt/),
    });
    expect(readState()).toEqual(before);

    runShell(cwd, 'git -C library checkout a.txt');
    await tandem.api('worktreeUpdate', { id });
    expect(readFileSync(join(cwd, 'library/a.txt'), 'utf8')).toBe('two\n');
    expect(runGit(cwd, 'status', '--porcelain')).toBe('');
  });

  test('the forecast runs no merge driver, and adds no object to the repository', async () => {
    const { cwd, commitToBase, getBaseStatus } = await createFixture(tandem);
    const marker = join(tandem.rootDirectory, 'driver-ran');
    runShell(
      cwd,
      `git config merge.own.driver 'touch ${marker}'; echo 'one.txt merge=own' > .gitattributes; echo x >> one.txt`,
    );
    commitToBase('echo base >> one.txt');
    const objectCount = runGit(cwd, 'count-objects');

    expect(await getBaseStatus()).toMatchObject({ conflicts: ['one.txt'] });
    expect([existsSync(marker), runGit(cwd, 'count-objects')]).toEqual([false, objectCount]);
  });

  test('the pair resolves conflicts in an ordinary round, and Commit concludes the merge', async () => {
    const { pair, id, cwd, commitToBase, readLines, getBaseStatus } = await createFixture(tandem, true);
    runShell(cwd, `echo branch >> one.txt; git rm -q three.txt; ${COMMIT}; echo uncommitted >> two.txt`);
    commitToBase('echo base | tee -a one.txt two.txt three.txt added.txt');
    const commit = () => tandem.api('worktreeCommit', { id, message: 'Merge' });

    const conflicts = ['one.txt', 'three.txt', 'two.txt'];
    expect(await tandem.runCliJson('task', 'update', id, '--resolve')).toMatchObject({ commit: null, conflicts });
    await expect.poll(() => pair!.listPlannerPrompts().at(-1)).toContain(conflicts.join('\n'));
    expect(readLines('two.txt')).toEqual(expect.arrayContaining(['uncommitted', '=======', 'base']));
    expect(runGit(cwd, 'show', 'refs/worktree/before-update:two.txt')).toMatch(/50\nuncommitted\n$/);
    runGit(cwd, 'add', 'one.txt');
    await expect(commit()).rejects.toMatchObject({ detail: expect.stringContaining(conflicts.join(', ')) });
    await expect(tandem.api('worktreeUpdate', { id })).rejects.toMatchObject({ code: 'MERGE_IN_PROGRESS' });

    await pair!.dispatch();
    runShell(cwd, `sed -i '/^[<=>]/d' one.txt two.txt; rm three.txt`);
    await pair!.report();
    await pair!.review();
    expect(await pair!.listDiffPaths({ round: 'round-1' })).toEqual(conflicts);
    expect(await getBaseStatus()).toMatchObject({ isMerging: true, conflicts: [] });
    await commit();
    expect(await getBaseStatus()).toEqual({ behind: 0, isMerging: false, conflicts: [] });
    expect(runGit(cwd, 'show', 'HEAD:two.txt')).toMatch(/uncommitted\nbase\n$/);
  });

  test("Commit concludes the user's own merge, even if it keeps this branch's side", async () => {
    const { id, cwd, commitToBase, getBaseStatus } = await createFixture(tandem);
    runShell(cwd, `echo branch > one.txt; ${COMMIT}`);
    commitToBase('echo base > one.txt');
    runShell(cwd, `git merge ${runGit(tandem.repository, 'rev-parse', 'HEAD').trim()} || echo branch > one.txt`);

    await tandem.api('worktreeCommit', { id, message: 'Merge' });
    expect(await getBaseStatus()).toMatchObject({ behind: 0, isMerging: false });
  });
});

test('an Update is reverted if Git fails, and completed once after a crash', async () => {
  const tandem = createTestTandem();
  const injectGitFault = installGitFaults(tandem);
  await tandem.start();
  const { id, cwd, commitToBase, readLines, readState, readStatus, getBaseStatus } = await createFixture(tandem);
  runShell(cwd, `echo own > own.txt; ${COMMIT}; echo later >> one.txt`);
  const advanceBase = (line: string) => commitToBase(`sed -i '1i ${line}' one.txt two.txt; echo x > ${line}`);

  advanceBase('first');
  const state = readState();
  injectGitFault('update-ref -m', 'exit 1');
  await expect(tandem.api('worktreeUpdate', { id })).rejects.toMatchObject({ code: 'GIT_FAILED' });
  expect(readState()).toEqual(state);

  const nodeArgs = ['--import', new URL('../crash/fault-injector.ts', import.meta.url).href];
  for (const [index, fault] of ['fileWrite before 2', 'update-ref', 'event:git.succeeded before 1'].entries()) {
    advanceBase(`line${index}`);
    if (fault === 'update-ref') injectGitFault('update-ref -m', 'kill -KILL $PPID');
    else await tandem.kill().then(() => tandem.start({ nodeArgs, env: { FAULT_INJECTION: fault } }));
    await expect(tandem.api('worktreeUpdate', { id })).rejects.toThrow();
    expect(await tandem.waitForExit()).toBe('SIGKILL');
    await tandem.start();
    const listEntries = async () =>
      (await tandem.api('workspaceTaskTimeline', { id })).items.filter(({ type }) => type === 'gitAction');
    await expect.poll(listEntries).toHaveLength(index + 1);
    expect([readStatus(), (await getBaseStatus()).behind]).toEqual([' M one.txt\n', 0]);
  }
  expect(readLines('one.txt').filter((line) => /\D/.test(line))).toEqual(['line2', 'line1', 'line0', 'first', 'later']);
  expect(runGit(cwd, 'rev-list', '--merges', '--count', 'HEAD')).toBe('3\n');
});
