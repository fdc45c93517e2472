/** Pushes a branch. It never forces, and nothing can prompt on a terminal. */
import { AppError } from '#protocol/errors';
import { getHooksConfig } from './hooks.ts';
import type { GitOptions } from './run.ts';
import type { ProjectContext } from './user-git.ts';
import type { WorkingTree } from './working-tree.ts';

/** A dry run transfers no objects. One that takes longer waits for a credential prompt, or for an unreachable host. */
const DRY_RUN_TIMEOUT_MS = 30_000;

export interface PushTarget {
  remote: string;
  branch: string;
}

/** The remote's branch relative to HEAD. */
export type RemoteBranchState = 'absent' | 'behind' | 'equal';

const statesByFlag: Partial<Record<string, RemoteBranchState>> = { '*': 'absent', ' ': 'behind', '=': 'equal' };

async function runPush(tree: WorkingTree, { remote, branch }: PushTarget, flags: string[], options: GitOptions) {
  const ref = `refs/heads/${branch}`;
  // `runsHooks` also starts Git in a session of its own, where SSH finds no terminal to prompt on.
  const { text, stderr } = await tree.git(['push', '--porcelain', ...flags, '--', remote, `HEAD:${ref}`], {
    ...options,
    runsHooks: true,
    env: { GCM_INTERACTIVE: 'never' },
    allowedExitCodes: [1, 128],
  });
  // A remote with several URLs has a line for each.
  const results = text.split('\n').flatMap((line) => {
    const [flag = '', refspec, summary = ''] = line.split('\t');
    return refspec === `HEAD:${ref}` ? { state: statesByFlag[flag], summary } : [];
  });
  const rejection = results.find(({ state }) => !state)?.summary;
  const output = stderr.replace(/^(hint:|error: failed to push).*\n?/gm, '').trim();
  if (rejection?.startsWith('[rejected]')) {
    throw new AppError('PUSH_DIVERGED', `${branch} on ${remote} has commits that this branch lacks.`);
  }
  const state = results[0]?.state;
  if (state && !rejection) return { state, output };
  const cause = [rejection, output].filter(Boolean).join('\n') || 'a hook rejected it';
  throw new AppError('PUSH_FAILED', `The push to ${remote} failed: ${cause.replace(/\.?$/, '.')}`);
}

/** Changes nothing. Throws if a push of HEAD would fail for its credentials, or would not be a fast-forward. */
export async function probePush(tree: WorkingTree, target: PushTarget): Promise<RemoteBranchState> {
  const flags = ['--dry-run', '--no-verify', '--recurse-submodules=no'];
  return (await runPush(tree, target, flags, { timeoutMs: DRY_RUN_TIMEOUT_MS })).state;
}

/** Pushes HEAD and sets its upstream. Returns what the remote and the pre-push hook printed. */
export async function pushHead(project: ProjectContext, tree: WorkingTree, target: PushTarget, noVerify = false) {
  const config = noVerify ? {} : await getHooksConfig(project, tree.root);
  const flags = ['--set-upstream', '--no-progress', ...(noVerify ? ['--no-verify'] : [])];
  return (await runPush(tree, target, flags, { config })).output;
}
