/** Verifies that no subtask was started or applied twice, that none is half applied, and that no work is lost. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Subtask, Task, TimelineEvent } from '#protocol/task';
import type { Tandem } from '../support/tandem.ts';
import { runGit } from '../support/temp-directory.ts';
import { listDuplicates } from './audit.ts';
import { editsSharedFile, isOpenSubtask, PART_FILES, type SubtaskLog } from './subtask-clients.ts';

const readLines = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8').split('\n').filter(Boolean) : []);
const countPartFiles = (root: string, title: string) =>
  PART_FILES.filter((name) => readLines(join(root, title, name)).join() === `${title} ${name}`).length;

const listChangedPaths = (repository: string) =>
  runGit(repository, '--no-optional-locks', 'status', '--porcelain', '--untracked-files=all')
    .split('\n')
    .filter(Boolean)
    .map((line) => line.slice(3));

/** The user's branch and index, which no subtask may change. */
export const readRepositoryState = (repository: string) =>
  runGit(repository, 'rev-parse', 'HEAD') + readFileSync(join(repository, '.git/index'), 'hex');

async function* findFaultsOfSubtask(tandem: Tandem, log: SubtaskLog, subtask: Subtask, timeline: TimelineEvent[]) {
  const { id, name, title, status, failure } = subtask;
  if (isOpenSubtask(subtask)) return yield `${name} is still ${status}.`;
  const expectedCount = status === 'integrated' ? 1 : 0;
  const integrations = timeline.filter(({ type, round }) => type === 'gitAction' && round?.startsWith(`${name}.`));
  const fileCount = countPartFiles(tandem.repository, title);
  const lineCount = readLines(join(tandem.repository, 'shared.txt')).filter((line) => line === title).length;
  if (integrations.length !== expectedCount) yield `${name} is ${status}, with ${integrations.length} integrations.`;
  if (fileCount !== expectedCount * PART_FILES.length) yield `${name} is ${status}, with ${fileCount} files applied.`;
  if (lineCount !== (editsSharedFile(title) ? expectedCount : 0))
    yield `${name} is ${status}, and shared.txt has its line ${lineCount} times.`;
  if (status === 'cancelled' && !log.cancelledTitles.has(title))
    return yield `${name} was cancelled without a request: ${JSON.stringify(failure)}`;

  const child = await tandem.getTask(id);
  if (status === 'integrated' && (child.worktree || child.state !== 'CLOSED'))
    yield `${name} is integrated, and is ${child.state} with the worktree ${child.worktree?.path}.`;
  const { files } = await tandem.api('diffGet', { id });
  const writtenCount = log.writtenTitles.has(title) ? PART_FILES.length : 0;
  if (files.filter(({ path }) => path.startsWith(`${title}/`)).length !== writtenCount)
    yield `${name} is ${status}, and its diff lacks its work.`;
}

/** Call it once every subtask has ended, and the outbox is empty. */
export async function findSubtaskFaults(tandem: Tandem, log: SubtaskLog, parent: Task, timeline: TimelineEvent[]) {
  const { repository } = tandem;
  const titles = parent.subtasks.map(({ title }) => title);
  const changedPaths = listChangedPaths(repository);
  const faults = [
    ...listDuplicates(titles).map((title) => `${title} was started twice.`),
    ...log.delegatedTitles.filter((title) => !titles.includes(title)).map((title) => `${title} was lost.`),
    ...changedPaths
      .filter((path) => !/^(part-\d+\/\w\.txt|exclusive-part-\d+|shared\.txt|user\.txt)$/.test(path))
      .map((path) => `${path} is in the parent's tree, and is no subtask's work.`),
  ];
  if (changedPaths.filter((path) => path.startsWith('exclusive-')).length > 1) faults.push('The check fails.');
  if (readLines(join(repository, 'user.txt')).join() !== log.userLines.join()) faults.push("A user's edit was lost.");
  for (const subtask of parent.subtasks)
    faults.push(...(await Array.fromAsync(findFaultsOfSubtask(tandem, log, subtask, timeline))));
  return faults;
}

/** Undoes every integration, the newest first, and lists the changes that remain. */
export async function findUndoFaults(tandem: Tandem, id: string, timeline: TimelineEvent[]) {
  for (const { round } of timeline.filter(({ type }) => type === 'gitAction').toReversed())
    await tandem.api('undoApply', { id, round });
  return listChangedPaths(tandem.repository)
    .filter((path) => path !== 'user.txt')
    .map((path) => `${path} remains after every integration was undone.`);
}
