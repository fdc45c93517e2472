/** The flags and confirmations that `commit`, `merge`, `update` and `pr` share. */
import type { Command } from 'commander';
import { worktreeActionNames, type CommitOptions, type HookOptions, type WorktreeAction } from '#protocol/worktree';
import { confirmFiles } from './confirm.ts';
import { api } from './connection.ts';

export interface CommitFlags {
  verify: boolean;
  trustHooks?: boolean;
  includeIgnored?: boolean;
}

export const addHookFlags = (command: Command) =>
  command
    .option('--no-verify', 'run no Git hook')
    .option('--trust-hooks', 'run hooks that changed since the Task started, without asking');

export const addCommitFlags = (command: Command) =>
  addHookFlags(command).option('--include-ignored', 'add files that Git ignored earlier, without asking');

/** Without a `hooksToken`, the server refuses to run changed hooks, and names them. */
export async function resolveHookOptions(id: string, { verify, trustHooks }: CommitFlags): Promise<HookOptions> {
  if (!verify) return { noVerify: true };
  const { files, token } = await api('worktreeHooks', { id });
  if (files.length === 0) return {};
  const heading = 'These Git hooks changed since the Task started:';
  return trustHooks || (await confirmFiles(heading, files, 'Run them, outside any sandbox?'))
    ? { hooksToken: token }
    : {};
}

/** Without an `ignoredToken`, the server refuses to add files that were ignored, and names them. */
export async function resolveCommitOptions(
  id: string,
  action: WorktreeAction,
  flags: CommitFlags & { base?: string },
): Promise<CommitOptions> {
  const { files, total, token } = await api('worktreeIgnored', {
    id,
    action,
    base: action === 'merge' ? flags.base : undefined,
  });
  if (total > 0 && !flags.includeIgnored) {
    const heading = `The ${worktreeActionNames[action]} would add files that Git ignored (${total}). They may hold secrets:`;
    if (!(await confirmFiles(heading, files, 'Add them?'))) return { noVerify: !flags.verify };
  }
  return { ignoredToken: token, ...(await resolveHookOptions(id, flags)) };
}
