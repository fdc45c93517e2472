/** Git actions, and their results. */
import { defineEffectResult } from './processes.ts';
import { defineUserAction } from './user.ts';

const request = { text: 'git-request' };

export const gitActions = {
  commit: defineUserAction('commits the worktree', 'commit', request),
  merge: defineUserAction('merges the worktree', 'merge', request),
  pullRequest: defineUserAction('creates a pull request', 'pullRequest', request),
};

const defineResult = (description, fields) =>
  defineEffectResult(description, 'runGitAction', null, ({ request }) => ({ ...fields, request }));

export const finishGitAction = defineResult('the Git action succeeds', { type: 'git.succeeded' });
export const failGitAction = defineResult('the Git action fails', { type: 'git.failed', code: 'GIT_FAILED' });
