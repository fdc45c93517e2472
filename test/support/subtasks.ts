/** Drives a parent Task's scripted planner and the scripted executors of its subtasks. */
import type { Task } from '#protocol/task';
import { createReadyPair } from './pair.ts';
import type { Tandem } from './tandem.ts';
import { writeFiles } from './temp-directory.ts';

export async function createSubtaskDriver(tandem: Tandem, request = {}) {
  const pair = await createReadyPair(tandem, request);
  const getChildId = async (number: number) => (await pair.getTask()).subtasks[number - 1]!.id;
  const waitForStatus = (number: number, status: string) =>
    pair.waitUntil(({ subtasks }: Task) => subtasks[number - 1]?.status === status);

  /** Resolves with the child once its executor has the instruction of `round`. */
  async function waitForInstruction(number: number, round = 'round-1') {
    await waitForStatus(number, 'working');
    return tandem.waitUntil(
      await getChildId(number),
      (child) => child.round?.id === round && child.round.delivery === 'submitted',
    );
  }

  return {
    ...pair,
    getChildId,
    waitForStatus,
    waitForInstruction,
    listStatuses: async () => (await pair.getTask()).subtasks.map(({ status }) => status),
    waitForWaitingCall: () => pair.waitUntil(({ slots }: Task) => slots.planner!.activity === 'waiting'),

    /** Each of `titles` is also its subtask's instruction. */
    delegate: (titles: string[], input = {}) =>
      pair.planner.call('delegate', { subtasks: titles.map((title) => ({ title, instruction: title })), ...input }),

    /** Writes `files` in the child's worktree, and reports `round` as done. */
    async completeRound(number: number, files: Record<string, string>, round = 'round-1') {
      const child = await waitForInstruction(number, round);
      writeFiles(child.cwd, files);
      const summary = `Wrote ${Object.keys(files).join(', ')}.`;
      await tandem.scripted.getAgent(child.id, 'executor').call('report', { round, status: 'done', summary });
      return child;
    },
  };
}
