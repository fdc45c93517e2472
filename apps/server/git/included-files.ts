/** Copies the ignored files that a Project's `.worktreeinclude` names into a new worktree. */
import { constants, existsSync } from 'node:fs';
import * as fs from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, posix, sep } from 'node:path';
import { getErrorMessage } from '#protocol/errors';
import { MAX_INCLUDED_BYTES, MAX_INCLUDED_FILES } from '#protocol/limits';
import type { WorktreeWarning } from '#protocol/worktree';
import { formatPathList } from './paths.ts';
import { splitNulFields } from './run.ts';
import { openUserTree, type ProjectContext } from './user-git.ts';
import { joinPaths, resolveRawPath, toDisplayPath, type RawPath, type WorkingTree } from './working-tree.ts';

const PATTERN_FILE = '.worktreeinclude';

/** Fits thousands of patterns. */
const MAX_PATTERN_FILE_BYTES = 64 * 1024;

type SkipCause = Extract<WorktreeWarning['code'], 'includeTooLarge' | 'includeNotAFile' | 'includeNotIgnored'>;

async function listUntrackedPaths(tree: WorkingTree, flags: string[]): Promise<RawPath[]> {
  return splitNulFields((await tree.git(['ls-files', '-z', '--others', ...flags])).bytes.toString('latin1'));
}

/** Resolves the symlinks in `path`. Returns the result relative to `root`, or undefined unless it exists inside `root`. */
async function resolveInside(root: string, path: RawPath): Promise<RawPath | undefined> {
  const prefix = (await fs.realpath(root, 'latin1')) + sep;
  const resolved = await fs.realpath(resolveRawPath(root, path), 'latin1').catch(() => '');
  return resolved.startsWith(prefix) ? resolved.slice(prefix.length).replaceAll(sep, '/') : undefined;
}

/** Git accepts CRLF and UTF-8's byte-order mark, but not the UTF-16 that PowerShell writes. */
async function readPatterns(root: string): Promise<Buffer | string> {
  const path = await resolveInside(root, PATTERN_FILE);
  const stats = path === undefined ? undefined : await fs.stat(resolveRawPath(root, path));
  if (!stats?.isFile()) throw new Error(`${PATTERN_FILE} is not a regular file inside the Project.`);
  if (stats.size > MAX_PATTERN_FILE_BYTES)
    throw new Error(`${PATTERN_FILE} has ${stats.size} bytes, and the limit is ${MAX_PATTERN_FILE_BYTES}.`);

  const bytes = await fs.readFile(join(root, PATTERN_FILE));
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  return encoding ? new TextDecoder(encoding).decode(bytes) : bytes;
}

/** The paths that match both the patterns and the ignore rules. Shallow ones are first, so that a limit spares `.env`. */
async function listIncludedPaths(source: WorkingTree): Promise<RawPath[]> {
  await using directory = await fs.mkdtempDisposable(join(tmpdir(), 'tandem-include-'));
  const patternPath = join(directory.path, PATTERN_FILE);
  await fs.writeFile(patternPath, await readPatterns(source.root));
  const matchingPaths = await listUntrackedPaths(source, ['--ignored', `--exclude-from=${patternPath}`]);

  // `check-ignore` rejects GIT_LITERAL_PATHSPECS. The prefix `./` keeps a leading colon from being pathspec magic.
  const { bytes } = await source.git(['check-ignore', '--no-index', '-z', '--stdin'], {
    env: { GIT_LITERAL_PATHSPECS: '0' },
    input: joinPaths(matchingPaths.map((path) => `./${path}`)),
    allowedExitCodes: [1],
  });
  const getDepth = (path: RawPath) => path.split('/').length;
  return splitNulFields(bytes.toString('latin1'))
    .map((path) => path.slice('./'.length))
    .sort((left, right) => getDepth(left) - getDepth(right));
}

class FileCopier {
  readonly warnings: WorktreeWarning[] = [];
  readonly #skippedPaths = new Map<SkipCause, RawPath[]>();
  readonly #copiedPaths = new Set<RawPath>();
  readonly #sourceRoot: string;
  readonly #target: WorkingTree;
  #remainingBytes = MAX_INCLUDED_BYTES;

  constructor(sourceRoot: string, target: WorkingTree) {
    this.#sourceRoot = sourceRoot;
    this.#target = target;
  }

  async copyAll(paths: RawPath[]): Promise<void> {
    for (const path of paths.slice(MAX_INCLUDED_FILES)) this.#skipPath(path, 'includeTooLarge');
    // Symlinks are last, because each refers to its target's copy if there is one.
    const pendingPaths = paths.slice(0, MAX_INCLUDED_FILES);
    const symlinkPaths: RawPath[] = [];
    const failures: string[] = [];
    const recordFailure = (error: unknown) => void failures.push(getErrorMessage(error));
    for (const path of pendingPaths) {
      const stats = await fs.lstat(resolveRawPath(this.#sourceRoot, path)).catch(recordFailure);
      if (stats?.isSymbolicLink()) symlinkPaths.push(path);
      else if (stats) await this.#copyPath(path).catch(recordFailure);
    }
    for (const path of symlinkPaths) await this.#copyPath(path).catch(recordFailure);
    await this.#deleteUnignoredCopies();

    if (failures.length > 0) this.warnings.push({ code: 'includeFailed', detail: formatPathList(failures) });
    for (const [code, skippedPaths] of this.#skippedPaths)
      this.warnings.push({ code, detail: formatPathList(skippedPaths.map(toDisplayPath)) });
  }

  #skipPath(path: RawPath, cause: SkipCause): void {
    this.#skippedPaths.getOrInsert(cause, []).push(path);
  }

  async #copyPath(path: RawPath): Promise<void> {
    const { root } = this.#target;
    const realPath = await resolveInside(this.#sourceRoot, path);
    if (realPath === undefined) return this.#skipPath(path, 'includeNotAFile');

    const [source, destination] = [resolveRawPath(this.#sourceRoot, realPath), resolveRawPath(root, path)];
    const stats = await fs.stat(source);
    const staysSymlink = realPath !== path && (await resolveInside(root, realPath)) === realPath;
    // Git lists a nested repository as one directory.
    if (path.endsWith('/') || !(staysSymlink || stats.isFile())) return this.#skipPath(path, 'includeNotAFile');
    if (!staysSymlink && stats.size > this.#remainingBytes) return this.#skipPath(path, 'includeTooLarge');
    if (!(await this.#prepareDestination(path))) return this.#skipPath(path, 'includeNotIgnored');

    if (staysSymlink) {
      const linkTarget = posix.relative(posix.dirname(`/${path}`), `/${realPath}`) || '.';
      await fs.symlink(Buffer.from(linkTarget, 'latin1'), destination);
    } else {
      await fs.copyFile(source, destination, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
      this.#remainingBytes -= stats.size;
    }
    this.#copiedPaths.add(path);
  }

  /** Creates the parent directories of `path`. Returns false if the base has `path`, or a file or symlink above it. */
  async #prepareDestination(path: RawPath): Promise<boolean> {
    const names = path.split('/');
    for (let count = 1; count <= names.length; count++) {
      const location = resolveRawPath(this.#target.root, names.slice(0, count).join('/'));
      const stats = await fs.lstat(location).catch(() => undefined);
      if (count === names.length) return stats === undefined;
      if (!stats) await fs.mkdir(location);
      else if (!stats.isDirectory()) break;
    }
    return false;
  }

  /** The base's ignore rules can differ from the Project's, and a copied `.gitignore` changes them. */
  async #deleteUnignoredCopies(): Promise<void> {
    const visiblePaths = new Set(await listUntrackedPaths(this.#target, ['--exclude-standard']));
    const unignoredPaths = this.#copiedPaths.intersection(visiblePaths);
    for (const path of unignoredPaths) {
      await fs.rm(resolveRawPath(this.#target.root, path));
      this.#copiedPaths.delete(path);
      this.#skipPath(path, 'includeNotIgnored');
    }
    if (unignoredPaths.size > 0) await this.#deleteUnignoredCopies();
  }
}

export const hasIncludePatterns = (root: string): boolean => existsSync(join(root, PATTERN_FILE));

/** Returns a warning for each kind of file that was not copied. Throws only if a copy could be visible to Git. */
export async function copyIncludedFiles(project: ProjectContext, worktreePath: string): Promise<WorktreeWarning[]> {
  if (!hasIncludePatterns(project.path)) return [];
  let paths: RawPath[];
  try {
    paths = await listIncludedPaths(await openUserTree(project));
  } catch (error) {
    return [{ code: 'includeFailed', detail: getErrorMessage(error) }];
  }
  const copier = new FileCopier(project.path, await openUserTree(project, worktreePath));
  await copier.copyAll(paths);
  return copier.warnings;
}
