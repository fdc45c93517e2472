/** Reads a working tree without executing any command that its repository configures. */
import { isUtf8 } from 'node:buffer';
import { statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { AppError } from '#protocol/errors';
import { isAtLeast } from '../text/versions.ts';
import { splitNulFields, runGit, type GitConfig, type GitOptions, type GitResult } from './run.ts';

export interface WorkingTree {
  root: string;
  /** The directory that contains HEAD and the index. */
  gitDirectory: string;
  objectsDirectory: string;
  objectFormat: string;
  /** Where Git LFS stores content. It may not exist. */
  lfsDirectory: string;
  /** The filters that its configuration defines. */
  filterNames: string[];
  isSparse: boolean;
  git(args: string[], options?: GitOptions): Promise<GitResult>;
}

/** Older versions silently ignore the configuration overrides that disable hooks and filters. */
const MIN_SAFE_GIT_VERSION = '2.31';
let isSafeGit = false;

async function requireSafeGit(root: string): Promise<void> {
  if (isSafeGit) return;
  const { text } = await runGit(root, ['version']);
  isSafeGit = isAtLeast(text.replace('git version ', ''), MIN_SAFE_GIT_VERSION);
  if (!isSafeGit) throw new AppError('GIT_MISSING', `The Git on PATH is too old: ${text}.`);
}

/** The settings that a `WorkingTree` depends on. A key without a value is a boolean true. */
async function readSettings(root: string): Promise<Map<string, string>> {
  const pattern = '^(filter\\..*\\.|core\\.sparsecheckout$|lfs\\.storage$)';
  const { text } = await runGit(root, ['config', '-z', '--get-regexp', pattern], { allowedExitCodes: [1] });
  const records = splitNulFields(text).map((field) => field.split('\n'));
  return new Map(records.map(([key = '', value = 'true']) => [key, value]));
}

/** Git runs a clean filter whenever it reads a file's content, even for `git status`. */
function disableFilters(names: string[]): GitConfig {
  return Object.fromEntries(
    names.flatMap((name) => ['clean', 'smudge', 'process', 'required'].map((key) => [`filter.${name}.${key}`, ''])),
  );
}

const MAX_CACHED_LAYOUTS = 256;
const layoutsByRoot = new Map<string, { layout: string[]; version: string }>();

/** The `.git` of a worktree or a submodule is a file, which stays the same when `gitDirectory` is deleted or replaced. */
function getLayoutVersion(root: string, gitDirectory = '.git'): string {
  const paths = [join(root, '.git'), resolve(root, gitDirectory)];
  const stats = paths.map((path) => statSync(path, { bigint: true, throwIfNoEntry: false }));
  return stats.flatMap((entry) => [entry?.ino, entry?.ctimeNs]).join();
}

/** The object format, the Git directory and the objects directory. They are cached until `.git` or its target changes. */
async function readLayout(root: string, env: GitOptions['env']): Promise<string[]> {
  const cached = layoutsByRoot.get(root);
  if (cached && cached.version === getLayoutVersion(root, cached.layout[1])) return cached.layout;

  const args = ['rev-parse', '--show-object-format', '--git-dir', '--git-path', 'objects'];
  const layout = (await runGit(root, args, { env })).text.split('\n');
  if (layoutsByRoot.size >= MAX_CACHED_LAYOUTS) layoutsByRoot.clear();
  layoutsByRoot.set(root, { layout, version: getLayoutVersion(root, layout[1]) });
  return layout;
}

export async function openWorkingTree(root: string): Promise<WorkingTree> {
  await requireSafeGit(root);
  const env = {
    // If the repository at `root` was deleted, Git must not discover one in a parent directory.
    GIT_CEILING_DIRECTORIES: dirname(root),
    // A partial clone would fetch missing objects, which can execute a command from the remote's configuration.
    GIT_ALLOW_PROTOCOL: '',
  };
  const [settings, layout] = await Promise.all([readSettings(root), readLayout(root, env)]);
  const [objectFormat = '', gitDirectory = '', objectsDirectory = ''] = layout;
  const filterKeys = [...settings.keys()].filter((key) => key.startsWith('filter.'));
  const filterNames = [...new Set(filterKeys.map((key) => key.slice('filter.'.length, key.lastIndexOf('.'))))];
  const filters = disableFilters(filterNames);

  return {
    root,
    gitDirectory: resolve(root, gitDirectory),
    objectsDirectory: resolve(root, objectsDirectory),
    objectFormat,
    lfsDirectory: resolve(root, objectsDirectory, '..', settings.get('lfs.storage') ?? 'lfs', 'objects'),
    filterNames,
    isSparse: /^(true|yes|on|1)$/i.test(settings.get('core.sparsecheckout') ?? ''),
    git: (args, options) =>
      runGit(root, args, { ...options, env: { ...env, ...options?.env }, config: { ...filters, ...options?.config } }),
  };
}

/** A commit's id, or null when there is no such commit. */
export async function resolveCommit(tree: WorkingTree, revision: string): Promise<string | null> {
  const { text } = await tree.git(['rev-parse', '--quiet', '--verify', `${revision}^{commit}`], {
    allowedExitCodes: [1],
  });
  return text || null;
}

/** A path as Latin-1, one character per byte. Git paths are arbitrary bytes, and must round-trip unchanged. */
export type RawPath = string;

export const resolveRawPath = (root: string, path: RawPath): Buffer =>
  Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, 'latin1')]);

/** The input of a Git command that takes `-z --stdin`. */
export const joinPaths = (paths: RawPath[]): Buffer => Buffer.from(paths.map((path) => `${path}\0`).join(''), 'latin1');

/** Decodes `path` as UTF-8. If it is invalid, hex-escapes the non-ASCII bytes, so distinct paths stay distinct. */
export function toDisplayPath(path: RawPath): string {
  const bytes = Buffer.from(path, 'latin1');
  return isUtf8(bytes)
    ? bytes.toString()
    : path.replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
}

export interface StatusEntry {
  path: RawPath;
  /** `staged` means that the file on disk matches the index. */
  kind: 'staged' | 'modified' | 'deleted' | 'unmerged' | 'untracked' | 'ignored';
  /** The object id in the index, if the file is tracked, merged, and has the same mode on disk. */
  indexObject?: string;
  /** Whether HEAD lacks the path. */
  isAdded: boolean;
}

export interface Status {
  /** Null before the first commit. */
  head: string | null;
  /** Null on a detached HEAD. */
  branch: string | null;
  entries: StatusEntry[];
}

const STATUS_RECORD_PATTERN =
  /^(?:1 .(?<onDisk>.) \S+ \S+ (?<indexMode>\S+) (?<mode>\S+) \S+ (?<id>\S+)|u(?: \S+){9}|[?!]) (?<path>.*)$/s;
const kindsByRecordType: Partial<Record<string, StatusEntry['kind']>> = {
  u: 'unmerged',
  '?': 'untracked',
  '!': 'ignored',
};
const kindsByWorktreeStatus: Partial<Record<string, StatusEntry['kind']>> = { '.': 'staged', D: 'deleted' };

export async function readStatus(tree: WorkingTree, flags: string[], options?: GitOptions): Promise<Status> {
  const baseFlags = [
    '--porcelain=v2',
    '-z',
    '--branch',
    '--no-ahead-behind',
    '--no-renames',
    '--ignore-submodules=dirty',
  ];
  const lines = splitNulFields((await tree.git(['status', ...baseFlags, ...flags], options)).bytes.toString('latin1'));

  const readHeader = (name: string, nullValue: string) => {
    const value = lines.find((line) => line.startsWith(`# branch.${name} `))?.split(' ')[2];
    return value === undefined || value === nullValue ? null : toDisplayPath(value);
  };
  const entries = lines.flatMap((line) => {
    const { path, onDisk = '', indexMode, mode, id } = STATUS_RECORD_PATTERN.exec(line)?.groups ?? {};
    const isAdded = /^(\?|1 .?A)/.test(line);
    const indexObject = indexMode === mode ? id : undefined;
    return path
      ? [
          {
            path,
            kind: kindsByRecordType[line.charAt(0)] ?? kindsByWorktreeStatus[onDisk] ?? 'modified',
            indexObject,
            isAdded,
          },
        ]
      : [];
  });
  return { head: readHeader('oid', '(initial)'), branch: readHeader('head', '(detached)'), entries };
}
