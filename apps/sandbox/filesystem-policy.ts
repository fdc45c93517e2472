import { existsSync, mkdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { getDefaultWritePaths, type FilesystemConfig } from '@anthropic-ai/sandbox-runtime';

/** What Git and the agents execute outside the sandbox: hooks, settings and MCP servers. */
const PROTECTED_NAMES = ['.git', '.claude', '.mcp.json', '.codex', '.agents'];

/** A worktree's `.git` is a file that names its Git directory, which names the repository's. Both can be under /tmp. */
function listLinkedGitDirectories(directory: string): string[] {
  const readLink = (path: string) =>
    statSync(path, { throwIfNoEntry: false })?.isFile()
      ? resolve(
          path,
          '..',
          readFileSync(path, 'utf8')
            .replace(/^gitdir: /, '')
            .trim(),
        )
      : undefined;
  const gitDirectory = readLink(join(directory, '.git'));
  return gitDirectory ? [gitDirectory, readLink(join(gitDirectory, 'commondir')) ?? gitDirectory] : [];
}

/** Without `literal`, the library takes `*` and `[` in a path for a pattern. */
const toEntries = (paths: string[]) =>
  paths.filter((path) => existsSync(path)).map((path) => ({ path: realpathSync(path), literal: true as const }));

/**
 * Allows writes in `directory` and in the temporary directories. Only an existing path can be protected without a
 * placeholder file in the working tree, so this creates `.claude`, which Git ignores while it is empty.
 */
export function createFilesystemPolicy(directory: string): FilesystemConfig {
  if (!existsSync(join(directory, '.claude'))) mkdirSync(join(directory, '.claude'), { recursive: true });
  // The library allows these by default.
  const homePaths = getDefaultWritePaths().filter((path) => path.startsWith(join(homedir(), '.')));
  return {
    denyRead: [],
    allowWrite: toEntries([directory, '/tmp', tmpdir()]),
    denyWrite: toEntries([
      ...PROTECTED_NAMES.map((name) => join(directory, name)),
      ...listLinkedGitDirectories(directory),
      ...homePaths,
    ]),
  };
}
