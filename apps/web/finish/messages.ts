import { defineMessages } from '../i18n/i18n.ts';
import { zhCN } from './messages.zh-CN.ts';

const en = {
  base: 'Base',
  chooseBase: 'Choose a branch',
  branch: 'Branch',
  generatedBranch: 'Named after the title',
  currentHead: 'The current HEAD',
  squash: 'Squash into one commit',
  mergeTitle: 'Merge into a branch',
  merged: 'Merged into {{base}}',
  keptBranch_one: 'Its unmerged commit stays on the branch {{name}}.',
  keptBranch_other: 'Its {{count}} unmerged commits stay on the branch {{name}}.',
  worktreeFirst: 'This Task still has its worktree, which has to be removed first.',
  pullRequest: {
    create: 'Create pull request',
    update: 'Update pull request',
    route: 'Pushes {{branch}} to {{remote}}, to be merged into {{base}}.',
    routeTo: 'Pushes {{branch}} to {{remote}}, to be merged into {{base}} of {{repository}}.',
    switches: "The Project's folder is switched to that new branch.",
    title: 'Title',
    body: 'Description',
    keepsEdits: 'Text that was edited earlier, here or on GitHub, stays unless you change it here.',
    draft: 'Create it as a draft',
    target: 'Remote, base and branch',
    remote: 'Push to',
    files_one: '{{count}} file to commit',
    files_other: '{{count}} files to commit',
    unrelated: "not this Task's",
    commits_one: '{{count}} commit',
    commits_other: '{{count}} commits',
    more: 'and {{count}} more',
    open: 'Open the pull request',
    compare: 'Open a pull request on the web',
  },
  check: {
    none: 'No check was run.',
    passed: 'The check passed.',
    failed: 'The check failed.',
    timedOut: 'The check timed out.',
    notRun: 'The check was not run.',
    running: 'The check is still running.',
    changed: 'Files changed after it started, so this version has not been checked.',
    partial: 'It ran with changes that are left out.',
    unknown: 'It is not known whether files changed afterwards.',
    stated: 'The pull request says so.',
  },
  outcome: {
    created: 'Pull request created',
    updated: 'Pull request updated',
    pushed: 'Pushed {{branch}} to {{remote}}',
    merged: 'Already merged, with nothing new to push',
  },
  fallback: {
    ghMissing: 'GitHub CLI (gh) is not installed, so the branch was only pushed.',
    ghSignedOut: 'GitHub CLI is not signed in, so the branch was only pushed. Sign in with “gh auth login”.',
    notGitHub: 'The remote is not a GitHub repository that gh knows, so the branch was only pushed.',
  },
  state: { pushed: 'Pushed', open: 'PR #{{number}}', merged: 'PR #{{number}} merged', closed: 'PR #{{number}} closed' },
};

export type Texts = typeof en;
export const useMessages = defineMessages('finish', en, zhCN);
