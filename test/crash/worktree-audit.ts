import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { queryDatabase } from '../support/database.ts';
import type { Tandem } from '../support/tandem.ts';
import { runGit } from '../support/temp-directory.ts';

const listEntries = (directory: string) => (existsSync(directory) ? readdirSync(directory) : []);

/** The worktree directories, Git's records of worktrees and the branches that belong to no listed Task. */
export async function listWorktreeLeaks({ api, dataDirectory, repository }: Tandem): Promise<string[]> {
  const { items } = await api('workspaceTaskList', { show: 'all', limit: 100 });
  const subtasks = items.flatMap((task) => task.subtasks).filter(({ status }) => status !== 'integrated');
  // A subtask that has not started has no Task.
  const children = await Promise.all(subtasks.map(({ id }) => api('workspaceTaskGet', { id }).catch(() => [])));
  const ownedNames = [...items, ...children.flat()].flatMap(({ worktree, keptBranch }) =>
    worktree ? [basename(worktree.path), worktree.branch] : (keptBranch?.name ?? []),
  );
  return [
    ...listEntries(join(dataDirectory, 'worktrees')),
    ...listEntries(join(repository, '.git/worktrees')),
    ...runGit(repository, 'branch', '--list', '--format=%(refname:short)', 'tandem/*').split('\n').filter(Boolean),
  ].filter((name) => !ownedNames.some((ownedName) => name.includes(ownedName)));
}

/** The commits that were made twice, and the changes that an unfinished merge left in the Project's directory. */
function listCommitFaults({ repository }: Tandem): string[] {
  const subjects = runGit(repository, 'log', '--branches', '--no-merges', '--format=%s').trim().split('\n');
  const stagedPaths = runGit(repository, 'diff', '--cached', '--name-only').split('\n').filter(Boolean);
  return [
    ...subjects
      .filter((subject, index) => subjects.indexOf(subject) !== index)
      .map((subject) => `"${subject}" was committed twice.`),
    ...stagedPaths.map((path) => `${path} is staged in the Project's directory.`),
  ];
}

const OUTBOX_TIMEOUT_MS = 60_000;

/** Waits until the outbox is empty, then lists the leaks and the open Tasks whose setup did not pass. */
export async function findWorktreeFaults(tandem: Tandem): Promise<string[]> {
  const hasEffects = () => queryDatabase(tandem, 'SELECT 1 FROM outbox').length > 0;
  for (const deadline = Date.now() + OUTBOX_TIMEOUT_MS; hasEffects(); await sleep(50)) {
    if (Date.now() > deadline) return [`The outbox was not empty after ${OUTBOX_TIMEOUT_MS} ms.`];
  }

  const faults = (await listWorktreeLeaks(tandem)).map((name) => `${name} belongs to no Task.`);
  faults.push(...listCommitFaults(tandem));
  const { items } = await tandem.api('workspaceTaskList', { show: 'open', limit: 100 });
  for (const { id } of items.filter(({ worktree }) => worktree)) {
    const { setup } = await tandem.api('worktreeGet', { id });
    if (setup?.outcome !== 'passed') faults.push(`The setup of ${id} is ${setup?.outcome}.`);
  }
  return faults;
}
