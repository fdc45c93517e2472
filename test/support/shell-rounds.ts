import { execFileSync } from 'node:child_process';
import { diffRound } from './round-diff.ts';
import { isolatedGitEnvironment } from './temp-directory.ts';

export const runShell = (directory: string, script: string) =>
  execFileSync('sh', ['-ec', script], { cwd: directory, env: isolatedGitEnvironment, stdio: 'pipe' });

/** The diff of a round in which the shell runs `script`. */
export const diffShellRound = (repository: string, script: string) =>
  diffRound(repository, () => runShell(repository, script));
