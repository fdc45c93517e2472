import { text as readText } from 'node:stream/consumers';
import { Argument, type Command } from 'commander';
import type { Task } from '#protocol/task';
import { withExamples } from '../arguments.ts';
import { api } from '../connection.ts';
import { isJsonOutput, sanitizeText } from '../output.ts';
import { createRoundOption, submitToRound, type RoundOptions } from '../round-submission.ts';
import { printTask } from '../task-text.ts';

const readArgument = (text: string) => (text === '-' ? readText(process.stdin) : text);

export async function printUnapprovedInstruction({ id, round }: Task): Promise<void> {
  if (isJsonOutput || !round?.awaitsApproval) return;
  const [latest] = (await api('roundList', { id, limit: 1 })).items;
  console.log(`\n${sanitizeText(latest?.instruction?.trimEnd() ?? '').replace(/^/gm, '    ')}`);
}

/** Adds the commands that answer the executor's question and decide on an instruction. */
export function addExchangeCommands(task: Command): void {
  withExamples(task.command('answer <id> <text>'), 'tandem task answer 3fa "Use Postgres"')
    .description("answer the executor's question; - reads the answer from standard input")
    // A text may start with a dash, as a list does.
    .allowUnknownOption()
    .addOption(createRoundOption())
    .action(async (id: string, argument: string, options: RoundOptions) => {
      const text = await readArgument(argument);
      await submitToRound(id, options, text, (round) => api('roundAnswer', { id, round, text }));
    });

  withExamples(
    task.command('accept <id>'),
    'tandem task accept 3fa',
    'tandem task accept 3fa --instruction - < edited.md',
  )
    .description('send the instruction that awaits approval')
    .option('--instruction <text>', 'send this text in its place; - reads it from standard input')
    .option(
      '--round <round>',
      'refuse unless this round, such as round-2 or subtask-1.round-2, is still the one that waits',
    )
    .action(async (id: string, options: { instruction?: string; round?: string }) => {
      const instruction = options.instruction && (await readArgument(options.instruction));
      await submitToRound(id, options, instruction, (round) => api('roundAccept', { id, round, instruction }));
    });

  task
    .command('reject <id> [note]')
    .description('reject the instruction that awaits approval: its round is cancelled, and the planner gets the note')
    .allowUnknownOption()
    .addOption(createRoundOption())
    .action((id: string, note: string | undefined, options: RoundOptions) =>
      submitToRound(id, options, note, (round) => api('roundReject', { id, round, note })),
    );

  task
    .command('approve-rounds <id>')
    .addArgument(new Argument('<setting>').choices(['on', 'off']))
    .description('whether each later instruction waits for your approval')
    .action(async (id: string, setting: string) =>
      printTask(await api('workspaceTaskSetApproval', { id, enabled: setting === 'on' })),
    );
}
