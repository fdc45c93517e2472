import { cpSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installGitFaults } from '../support/git-faults.ts';
import { createReadyPair } from '../support/pair.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { createTestTandem } from '../support/running.ts';
import { createRepository, runGit, writeFiles } from '../support/temp-directory.ts';
import { commitFiles } from '../support/worktree.ts';

test('a relocation that a crash interrupts can be repeated, and brings everything along', async () => {
  const tandem = createTestTandem();
  const { repository: oldPath, rootDirectory, scripted, api } = tandem;
  const [newPath, copyPath] = [join(rootDirectory, 'shop-api'), join(rootDirectory, 'copy')];
  const library = createRepository(join(rootDirectory, 'library'));
  runGit(oldPath, '-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', library, 'vendor/lib');
  commitFiles(oldPath, { 'app/main.ts': 'one\n' });
  writeFileSync(join(oldPath, '.git/hooks/pre-commit'), '#!/bin/sh\n', { mode: 0o755 });
  const armFault = installGitFaults(tandem);
  await tandem.start();

  const shared = await createReadyPair(tandem, { subdirectory: 'app' });
  const isolated = await createReviewFixture(tandem, { worktree: true });
  const [{ projectId }, { worktree }] = [shared.first, isolated];
  await shared.dispatch();
  writeFiles(oldPath, { 'app/main.ts': 'two\n' });
  await shared.report();
  await shared.review();
  await isolated.dispatch();
  writeFiles(worktree!.path, { 'README.md': 'changed\n' });
  const unheld = scripted.createConversation({ cwd: oldPath });
  const record = readFileSync(scripted.findRolloutFile(unheld));
  await api('projectUpdate', { id: projectId, run: 'npm start' });

  const relocate = (path: string) => api('projectRelocate', { project: oldPath, path });
  cpSync(oldPath, copyPath, { recursive: true });
  await expect(relocate(copyPath)).rejects.toThrow(`${oldPath} still holds a repository`);
  renameSync(oldPath, newPath);
  await expect(relocate(createRepository(join(rootDirectory, 'other'), { a: '' }))).rejects.toThrow(
    'is not the repository',
  );

  // The user has already worked at the new path.
  const later = await tandem.createTask({ project: newPath, custom: ['', ''] });
  await api('projectUpdate', { id: later.projectId, setup: 'true' });

  armFault('worktree repair', 'run_git; kill -9 $PPID');
  await expect(relocate(newPath)).rejects.toThrow();
  await tandem.waitForExit();
  await tandem.start({ args: [] });
  expect(await shared.getTask()).toMatchObject({ state: 'CLOSED', rootDirectory: oldPath });

  const result = JSON.parse(
    (await tandem.runCli(['--json', 'project', 'relocate', '../shop', '.'], { cwd: newPath })).stdout,
  );
  const project = { id: projectId, path: newPath, available: true, run: 'npm start', setup: 'true' };
  expect(result).toMatchObject({ project, unlinkedWorktrees: [] });
  expect(await relocate(newPath)).toMatchObject({ project });
  expect((await api('projectList', {})).projects).toMatchObject([project]);
  expect(await tandem.getTask(later.id)).toMatchObject({ projectId, state: 'READY' });

  // The worktree's round stayed open, and its submodule and its hooks are as they were.
  const listDiffPaths = async (id: string) =>
    (await api('diffList', { id, round: 'round-1' })).files.map(({ path }) => path);
  expect(await listDiffPaths(isolated.id)).toEqual(['README.md']);
  await isolated.report();
  await isolated.review();
  expect(await listDiffPaths(isolated.id)).toEqual(['README.md']);
  expect(runGit(join(worktree!.path, 'vendor/lib'), 'status', '--porcelain')).toBe('');
  await api('projectOpen', { path: newPath, environment: tandem.env });
  await api('worktreeCommit', { id: isolated.id, message: 'Change the README' });
  expect(runGit(newPath, 'log', '-1', '--format=%s', worktree!.branch)).toBe('Change the README\n');

  expect(await listDiffPaths(shared.id)).toEqual(['app/main.ts']);
  await api('undoApply', { id: shared.id });
  expect(readFileSync(join(newPath, 'app/main.ts'), 'utf8')).toBe('one\n');
  expect(existsSync(oldPath)).toBe(false);

  const { conversations } = await api('conversationList', { id: projectId });
  expect(conversations).toContainEqual(expect.objectContaining({ id: unheld, directory: newPath }));
  await expect(tandem.createTask({ project: copyPath, conversation: unheld })).rejects.toThrow(`belongs to ${oldPath}`);
  expect(readFileSync(scripted.findRolloutFile(unheld))).toEqual(record);

  // Another repository at the old path is another Project, and takes no Conversation from a Task.
  createRepository(oldPath);
  expect((await api('projectOpen', { path: oldPath })).id).not.toBe(projectId);
  await expect(tandem.createTask({ project: newPath, conversation: unheld })).rejects.toThrow(`belongs to ${oldPath}`);
  await shared.runAction('Resume');
  expect(await shared.waitUntilIdle()).toMatchObject({
    cwd: join(newPath, 'app'),
    conversation: { id: shared.conversation },
  });

  // A move to another file system changes every inode.
  cpSync(newPath, `${newPath}-2`, { recursive: true });
  rmSync(newPath, { recursive: true });
  const { closedTasks } = await api('projectRelocate', { project: projectId, path: `${newPath}-2` });
  expect(closedTasks.sort()).toEqual([shared.id, later.id].sort());
});
