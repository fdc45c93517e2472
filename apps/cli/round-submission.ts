import { Option } from 'commander';
import { AppError } from '#protocol/errors';
import type { Task } from '#protocol/task';
import { api } from './connection.ts';
import { printTask } from './task-text.ts';

async function getCurrentRoundId(id: string): Promise<string> {
  const { round, subtasks } = await api('workspaceTaskGet', { id });
  const hint = subtasks[0] ? ` of its own. Name a subtask's with --round, such as ${subtasks[0].round}` : '';
  if (!round) throw new AppError('ROUND_NOT_FOUND', `Task ${id} has no round${hint}.`);
  return round.id;
}

export interface RoundOptions {
  round?: string;
}

export const createRoundOption = (): Option =>
  new Option('--round <round>', 'the round, such as round-2 or subtask-1.round-2; by default, the current one');

/** Prints the Task that `submit` returns. Adds `note` to the message of an `AppError`, so that the user keeps it. */
export async function submitToRound(
  id: string,
  { round }: RoundOptions,
  note: string | undefined,
  submit: (round: string) => Promise<Task>,
): Promise<void> {
  try {
    printTask(await submit(round ?? (await getCurrentRoundId(id))));
  } catch (error) {
    if (error instanceof AppError && note?.trim()) {
      error.message += `\n\nYour note was not sent. \`tandem task say ${id} TEXT\` sends it as a message:\n${note}`;
    }
    throw error;
  }
}
