/** Repairs the links to a repository that has moved. Each function is idempotent. */
import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { getPathInside, movePath, type Move } from './paths.ts';
import { runUserGit, type ProjectContext } from './user-git.ts';

/** Lists the Git directories under `modules`, with those of nested submodules. A submodule's name can have slashes. */
async function listModuleDirectories(directory: string): Promise<string[]> {
  if (existsSync(join(directory, 'HEAD')))
    return [directory, ...(await listModuleDirectories(join(directory, 'modules')))];
  const entries = await readdir(directory, { withFileTypes: true }).catch(() => []);
  const subdirectories = entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(directory, name));
  return (await Promise.all(subdirectories.map(listModuleDirectories))).flat();
}

/** `git worktree repair` leaves out a worktree's submodules, which Git links by relative paths in both directions. */
async function repairSubmodules(project: ProjectContext, worktreePath: string, gitDirectory: string, move: Move) {
  for (const moduleDirectory of await listModuleDirectories(join(gitDirectory, 'modules'))) {
    const configArgs = ['config', '--file', join(moduleDirectory, 'config'), 'core.worktree'];
    const { text } = await runUserGit(project, configArgs, { allowedExitCodes: [1] });
    const checkout = resolve(movePath(moduleDirectory, { from: move.to, to: move.from }), text);
    if (!getPathInside(worktreePath, checkout) || !existsSync(checkout)) continue;
    await writeFileAtomic(join(checkout, '.git'), `gitdir: ${moduleDirectory}\n`);
    await runUserGit(project, [...configArgs, checkout]);
  }
}

/** Links the worktree at `worktreePath` to the repository at `project.path`. False if that repository lacks it. */
export async function repairWorktree(project: ProjectContext, worktreePath: string, move: Move): Promise<boolean> {
  await runUserGit(project, ['worktree', 'repair', worktreePath], { allowedExitCodes: [1] });
  const { code, text } = await runUserGit({ ...project, path: worktreePath }, ['rev-parse', '--absolute-git-dir'], {
    allowedExitCodes: [128],
  });
  if (code === 0) await repairSubmodules(project, worktreePath, text, move);
  return code === 0;
}

/** Rewrites the alternates file at `path`, through which a private object store reads the repository's objects. */
export async function repairAlternates(path: string, move: Move): Promise<void> {
  const text = await readFile(path, 'utf8').catch(() => undefined);
  const moveIfMissing = (line: string) => (line && !existsSync(line) ? movePath(line, move) : line);
  if (text) await writeFileAtomic(path, text.split('\n').map(moveIfMissing).join('\n'));
}
