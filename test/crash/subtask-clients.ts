/** The planner, the executors and the user of a Task that delegates, for a chaos run. */
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Subtask, Task } from '#protocol/task';
import type { Tandem } from '../support/tandem.ts';
import { writeFiles } from '../support/temp-directory.ts';
import { createRandomClient, runAgentTool, type OperationLog } from './clients.ts';
import type { SeededRandom } from './seeded-random.ts';

/** Above the run's `parallelLimit`, so that some subtasks are queued. */
const MAX_OPEN_SUBTASKS = 3;
const MAX_SUBTASKS = 40;

/** Each subtask writes these files into a directory that is named by its title. */
export const PART_FILES = ['a.txt', 'b.txt', 'c.txt', 'd.txt'];

/** Fails on a tree that has a part of a subtask, or the files of two exclusive subtasks. */
export const CHECK_COMMAND = `pwd > check-report.txt
  for part in part-*; do [ ! -d $part ] || [ $(ls $part | wc -l) = ${PART_FILES.length} ] || { echo PARTIAL; exit 1; }; done
  [ $(ls | grep -c '^exclusive-') -le 1 ]`;

export const createSubtaskLog = () => ({
  titleCount: 0,
  /** The titles of the acknowledged delegations. */
  delegatedTitles: [] as string[],
  /** The titles of the subtasks whose executor has written its files. */
  writtenTitles: new Set<string>(),
  /** The titles of the subtasks that the planner or the user may have cancelled. */
  cancelledTitles: new Set<string>(),
  userLines: [] as string[],
  isDraining: false,
});
export type SubtaskLog = ReturnType<typeof createSubtaskLog>;

export const isOpenSubtask = ({ status }: Subtask) => status !== 'integrated' && status !== 'cancelled';
const getTitleNumber = (title: string) => Number(title.replace('part-', ''));

/** Every second subtask conflicts with the others that do, and every third fails the check with the others that do. */
export const editsSharedFile = (title: string) => getTitleNumber(title) % 2 === 0;
const isExclusive = (title: string) => getTitleNumber(title) % 3 === 0;

/** A subtask's files are written once, so that no later round hides their loss. Close can end a round before that. */
function writeRoundFiles({ cwd, title, round }: Task, isFirstWrite: boolean): void {
  const sharedLines = readFileSync(join(cwd, 'shared.txt'), 'utf8').match(/^part-\d+$/gm) ?? [];
  if (editsSharedFile(title)) writeFiles(cwd, { 'shared.txt': [...new Set([...sharedLines, title]), ''].join('\n') });
  if (round.id !== 'round-1') rmSync(join(cwd, `exclusive-${title}`), { force: true });
  if (!isFirstWrite) return;
  writeFiles(cwd, Object.fromEntries(PART_FILES.map((name) => [`${title}/${name}`, `${title} ${name}\n`])));
  if (isExclusive(title)) writeFiles(cwd, { [`exclusive-${title}`]: title });
}

/** Returns a function that takes the next step of the Task `parentId` and of each of its open subtasks. */
export function createSubtaskClient(
  tandem: Tandem,
  parentId: string,
  { operationLog, subtaskLog, random }: { operationLog: OperationLog; subtaskLog: SubtaskLog; random: SeededRandom },
) {
  const { applyRemedy, recordFault } = createRandomClient(tandem, operationLog, random);
  const callPlannerTool = (tool: string, options: Record<string, string>) =>
    runAgentTool(tandem, { task: parentId, slot: 'planner', tool, options, input: 'A summary.' });

  async function delegateSubtasks() {
    const titles = Array.from({ length: 1 + random.nextInt(3) }, () => `part-${++subtaskLog.titleCount}`);
    const subtasks = JSON.stringify(titles.map((title) => ({ title, instruction: `Write ${title}.` })));
    const call = { task: parentId, slot: 'planner', tool: 'delegate', options: { subtasks } };
    if (await runAgentTool(tandem, call)) subtaskLog.delegatedTitles.push(...titles);
  }

  async function advanceChild(id: string) {
    const child = await tandem.getTask(id);
    operationLog.views.push(child);
    const { status, delivery, id: round } = child.round ?? {};
    const hasInstruction = tandem.scripted
      .listPrompts({ task: id })
      .some((text) => text.includes(`[Tandem] Round ${round}\n`));
    // One remedy for an uncertain delivery cancels its round, and thereby a new subtask.
    if (delivery === 'uncertain') subtaskLog.cancelledTitles.add(child.title);
    if (!hasInstruction || (status !== 'SENT' && status !== 'WORKING') || child.recovery) return applyRemedy(id);
    writeRoundFiles(child, !subtaskLog.writtenTitles.has(child.title));
    subtaskLog.writtenTitles.add(child.title);
    const options = { round, status: 'done' };
    await runAgentTool(tandem, { task: id, slot: 'executor', tool: 'report', options, input: 'Done.' });
  }

  async function advanceSubtask({ id, title, status, round, failure }: Subtask) {
    const isExpected =
      failure?.code === 'INTEGRATION_CONFLICT' ||
      failure?.code === 'INTEGRATION_CHECK_FAILED' ||
      // `editAsUser` can run during each attempt.
      failure?.detail?.includes("last in the Task's working tree: user.txt.");
    if (failure && (!isExpected || failure.detail?.includes('PARTIAL')))
      operationLog.faults.push(`${round} was rejected with ${failure.code}: ${failure.detail}`);

    if (status === 'working') return advanceChild(id);
    if (status === 'rejected') return callPlannerTool('review', { round, verdict: 'changes-requested', next: 'Fix.' });
    if (status !== 'reported') return;
    if (getTitleNumber(title) % 7 === 5) {
      subtaskLog.cancelledTitles.add(title);
      return callPlannerTool('cancel', { round });
    }
    // An interrupted round can't be approved.
    const isDone = ['DONE', 'REVIEWING'].includes((await tandem.getTask(id)).round.status);
    const verdict = isDone ? { verdict: 'approved' } : { verdict: 'changes-requested', next: 'Continue.' };
    await callPlannerTool('review', { round, ...verdict });
  }

  function editAsUser() {
    const line = `user-${subtaskLog.userLines.length}`;
    appendFileSync(join(tandem.repository, 'user.txt'), `${line}\n`);
    subtaskLog.userLines.push(line);
  }

  async function advanceTask() {
    const parent = await tandem.getTask(parentId);
    operationLog.views.push(parent);
    const openSubtasks = parent.subtasks.filter(isOpenSubtask);
    const { isDraining } = subtaskLog;
    const canDelegate = !isDraining && openSubtasks.length < MAX_OPEN_SUBTASKS && parent.subtasks.length < MAX_SUBTASKS;
    if (!isDraining && random.nextInt(40) === 0) editAsUser();
    if (!isDraining && random.nextInt(150) === 0) await tandem.api('workspaceTaskClose', { id: parentId });
    const steps = [applyRemedy(parentId), canDelegate && delegateSubtasks(), ...openSubtasks.map(advanceSubtask)];
    await Promise.all(steps.map((step) => Promise.resolve(step).catch(recordFault)));
  }

  return () => advanceTask().catch(recordFault);
}
