/**
 * Finds the hook files that changed since a worktree was created. Hooks run outside every sandbox, with the user's
 * keys, so the user confirms such a change before Commit or Merge runs them.
 */
import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { AppError } from '#protocol/errors';
import type { HookChanges, HookOptions } from '#protocol/worktree';
import { formatPathList, getPathInside, movePath, type Move } from './paths.ts';
import { splitNulFields, type GitConfig } from './run.ts';
import { runUserGit, type ProjectContext } from './user-git.ts';
import { getRecordPath } from './worktree-records.ts';

/** Files that are compared in a hooks directory, top-level ones first. Git has fewer than 30 hooks. */
const MAX_HOOK_FILES = 1000;

/** A larger hook is a binary, and is not searched for the scripts that it calls. */
const MAX_SCRIPT_BYTES = 64 * 1024;

/** The configuration files of pre-commit, Lefthook, Husky 4, lint-staged, simple-git-hooks and Overcommit. */
const hookRunnerConfig =
  /^\.?(pre-commit-config|lefthook(-local)?|huskyrc|husky\.config|lintstagedrc|lint-staged\.config|simple-git-hooks|overcommit)(\.\w+)?$/;

const scriptExtension = /\.(sh|bash|zsh|py|rb|pl|[cm]?[jt]s)$/;

/** A hash for each hook file, by its path: relative inside the worktree, else absolute. Also each setting, by its key. */
const HookHashes = z.record(z.string(), z.string());
type HookHashes = z.infer<typeof HookHashes>;

/** Beside the worktree, where a sandboxed agent cannot write. */
const getBaselinePath = (worktreePath: string) => getRecordPath(worktreePath, 'hooks');

/** Undefined unless `path` is a readable file, or a link to one. Git ignores a hook that is not executable. */
async function hashFile(path: string): Promise<string | undefined> {
  try {
    const stats = await stat(path);
    if (!stats.isFile()) return undefined;
    const hash = createHash('sha256');
    await pipeline(createReadStream(path), hash);
    return `${stats.mode & 0o100 ? 'executable' : 'regular'} ${hash.digest('hex')}`;
  } catch {
    return undefined;
  }
}

/** Includes one level of subdirectories, such as `pre-commit.d`. */
async function listHookDirectory(directory: string): Promise<string[]> {
  const listPaths = async (parent: string) =>
    (await readdir(parent).catch(() => []))
      .filter((name) => name !== '.git' && !name.endsWith('.sample'))
      .map((name) => join(parent, name));
  const topLevel = (await listPaths(directory)).slice(0, MAX_HOOK_FILES);
  return [...topLevel, ...(await Promise.all(topLevel.map(listPaths))).flat()].slice(0, MAX_HOOK_FILES);
}

async function isScript(path: string): Promise<boolean> {
  const stats = await stat(path).catch(() => null);
  return stats?.isFile() === true && ((stats.mode & 0o100) !== 0 || scriptExtension.test(path));
}

/** The scripts in `root` that the text of the hook at `hookPath` names. */
async function listCalledScripts(root: string, hookPath: string): Promise<string[]> {
  const hookStats = await stat(hookPath).catch(() => null);
  if (!hookStats?.isFile() || hookStats.size > MAX_SCRIPT_BYTES) return [];
  const scripts: string[] = [];
  for (const word of new Set((await readFile(hookPath, 'utf8').catch(() => '')).match(/[\p{L}\d_./@+-]+/gu))) {
    const path = join(root, word);
    if (await isScript(path)) scripts.push(path);
  }
  return scripts;
}

async function readHookSettings(worktree: ProjectContext): Promise<Record<string, string>> {
  // Without `runsHooks`, Git would report the core.hooksPath that disables them. Neither command runs a hook.
  const args = ['config', '-z', '--get-regexp', '^(core\\.hookspath$|hook\\.)'];
  const { text } = await runUserGit(worktree, args, { runsHooks: true, allowedExitCodes: [1] });
  return Object.fromEntries(splitNulFields(text).map((entry) => [`git config ${entry.split('\n', 1)[0]}`, entry]));
}

/** A relative core.hooksPath names one directory in the worktree, and another in the Project's directory. */
async function resolveHooksPaths(project: ProjectContext, worktree: ProjectContext) {
  const { text } = await runUserGit(worktree, ['rev-parse', '--git-path', 'hooks'], { runsHooks: true });
  return { worktreeHooksPath: resolve(worktree.path, text), projectHooksPath: resolve(project.path, text) };
}

/**
 * A checkout lacks the hook files that Git does not track, such as Husky's `.husky/_`, and Git skips a missing hook
 * silently. If the worktree lacks one, the returned settings make Git run the hooks of the Project's directory.
 */
export async function getHooksConfig(project: ProjectContext, worktreePath: string): Promise<GitConfig> {
  const { worktreeHooksPath, projectHooksPath } = await resolveHooksPaths(project, { ...project, path: worktreePath });
  for (const path of await listHookDirectory(projectHooksPath)) {
    if (existsSync(join(worktreeHooksPath, relative(projectHooksPath, path))) || !(await isScript(path))) continue;
    // Git exits with 128 for a path outside the repository.
    const { text } = await runUserGit(project, ['ls-files', '--', path], { allowedExitCodes: [128] });
    if (text === '') return { 'core.hooksPath': projectHooksPath };
  }
  return {};
}

/** Husky points Git at `.husky/_`, whose files call those in `.husky`. */
const getHooksRoot = (hooksPath: string) => (basename(hooksPath) === '_' ? dirname(hooksPath) : hooksPath);

async function listHookFiles(project: ProjectContext, worktree: ProjectContext): Promise<string[]> {
  const { worktreeHooksPath, projectHooksPath } = await resolveHooksPaths(project, worktree);
  const directory = getHooksRoot(worktreeHooksPath);

  // A link or an absolute core.hooksPath can lead into the Project's directory, whose files a merge replaces.
  const withWorktreeCopy = async (path: string) => {
    const pathInProject = getPathInside(project.path, await realpath(path).catch(() => path));
    return pathInProject === undefined ? [path] : [path, join(worktree.path, pathInProject)];
  };
  const listings = await Promise.all((await withWorktreeCopy(directory)).map(listHookDirectory));
  const hooks = (await Promise.all(listings.flat().map(withWorktreeCopy))).flat();
  // The Project's hooks can run in the worktree too, and then call the worktree's scripts.
  const callers = [...new Set([...hooks, ...(await listHookDirectory(getHooksRoot(projectHooksPath)))])];
  if (callers.length === 0) return [];

  const runnerConfigs = (await readdir(worktree.path)).filter((name) => hookRunnerConfig.test(name));
  const scripts = await Promise.all(callers.map((hook) => listCalledScripts(worktree.path, hook)));
  return [...new Set([...hooks, ...scripts.flat(), ...runnerConfigs.map((name) => join(worktree.path, name))])];
}

async function hashHooks(project: ProjectContext, worktreePath: string): Promise<HookHashes> {
  const worktree = { ...project, path: worktreePath };
  const hashes = await readHookSettings(worktree);
  for (const path of await listHookFiles(project, worktree)) {
    const hash = await hashFile(path);
    if (hash) hashes[getPathInside(worktreePath, path) ?? path] = hash;
  }
  return hashes;
}

const writeBaseline = (worktreePath: string, hashes: HookHashes) =>
  writeFileAtomic(getBaselinePath(worktreePath), JSON.stringify(hashes), { mode: 0o600 });

/** Without a readable baseline, every hook that the Project's directory does not have too counts as changed. */
const readBaseline = (worktreePath: string): Promise<HookHashes> =>
  readFile(getBaselinePath(worktreePath), 'utf8')
    .then((text) => HookHashes.parse(JSON.parse(text)))
    .catch(() => ({}));

export async function saveHookBaseline(project: ProjectContext, worktreePath: string): Promise<void> {
  await writeBaseline(worktreePath, await hashHooks(project, worktreePath));
}

/** Renames the baseline's entries for the hooks in a repository that has moved, so that they do not count as changed. */
export async function moveHookBaseline(worktreePath: string, move: Move): Promise<void> {
  const entries = Object.entries(await readBaseline(worktreePath));
  const moveIfMissing = (name: string) => (existsSync(name) ? name : movePath(name, move));
  await writeBaseline(worktreePath, Object.fromEntries(entries.map(([name, hash]) => [moveIfMissing(name), hash])));
}

async function listChangesSinceBaseline(project: ProjectContext, worktreePath: string, current: HookHashes) {
  const baseline = await readBaseline(worktreePath);
  const files: string[] = [];
  for (const name of Object.keys({ ...baseline, ...current }).sort()) {
    if (current[name] === baseline[name]) continue;
    // The user's own `git` runs the Project's copy. A setup command or a merge of the base reproduces it here.
    const projectHash = isAbsolute(name) ? undefined : await hashFile(join(project.path, name));
    if (projectHash === undefined || projectHash !== current[name]) files.push(name);
  }
  return files;
}

/** The Project's directory has no baseline, so the ctime of each file decides. */
async function listChangesSinceTime(root: string, current: HookHashes, since: number): Promise<string[]> {
  const names = Object.keys(current).sort();
  const stats = await Promise.all(names.map((name) => stat(resolve(root, name)).catch(() => null)));
  return names.filter((_, index) => (stats[index]?.ctimeMs ?? 0) >= since);
}

/** `since` is the time at which a Task without a worktree started. */
async function compareHooks(project: ProjectContext, worktreePath: string, since?: number) {
  const current = await hashHooks(project, worktreePath);
  const files = await (since === undefined
    ? listChangesSinceBaseline(project, worktreePath, current)
    : listChangesSinceTime(worktreePath, current, since));
  const token = createHash('sha256')
    .update(JSON.stringify(files.map((name) => [name, current[name]])))
    .digest('hex');
  return { files, token, current };
}

export async function listHookChanges(
  project: ProjectContext,
  worktreePath: string,
  since?: number,
): Promise<HookChanges> {
  const { files, token } = await compareHooks(project, worktreePath, since);
  return { files, token };
}

/** Throws HOOKS_CHANGED unless `hooksToken` confirms the changes, which then become the baseline. */
export async function requireTrustedHooks(
  project: ProjectContext,
  worktreePath: string,
  { noVerify, hooksToken }: HookOptions,
  since?: number,
): Promise<void> {
  if (noVerify) return;
  const { files, token, current } = await compareHooks(project, worktreePath, since);
  if (files.length > 0 && hooksToken !== token) {
    throw new AppError('HOOKS_CHANGED', `Git hooks changed since the Task started: ${formatPathList(files)}.`);
  }
  if (since === undefined) await writeBaseline(worktreePath, current);
}
