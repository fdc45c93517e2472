import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** A temporary directory, by its canonical path. */
export function createTempDirectory() {
  const path = realpathSync(mkdtempSync(join(tmpdir(), 'tandem-')));
  return { path, remove: () => rmSync(path, { recursive: true, force: true, maxRetries: 5 }) };
}

export const gitIdentity = {
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@example.invalid',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@example.invalid',
};

export const isolatedGitEnvironment = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_GLOBAL: '/dev/null',
  ...gitIdentity,
};

/** Runs Git without the machine's own configuration. */
export function runGit(cwd: string, ...args: string[]) {
  return execFileSync('git', args, {
    cwd,
    env: isolatedGitEnvironment,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
  });
}

export function writeFiles(directory: string, files: Record<string, string | Buffer>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  }
}

/** Makes a Git repository with one commit that holds `files`. */
export function createRepository(path: string, files: Record<string, string | Buffer> = { 'README.md': '# Sample\n' }) {
  writeFiles(path, files);
  runGit(path, 'init', '--quiet', '--initial-branch=main');
  runGit(path, 'add', '--all');
  runGit(path, 'commit', '--quiet', '--message=Start');
  return path;
}
