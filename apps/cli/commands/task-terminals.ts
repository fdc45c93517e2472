import { text as readText } from 'node:stream/consumers';
import type { Command } from 'commander';
import { withExamples } from '../arguments.ts';
import { api } from '../connection.ts';
import { printResult } from '../output.ts';
import { printTask } from '../task-text.ts';
import { isShellName } from './task-shells.ts';

const slotActions = [
  ['ready', 'slotMarkReady', 'say that a terminal whose screen is not recognised is at its prompt'],
  ['prompt', 'slotPromptSend', 'confirm that a Custom Terminal is ready, and send it its Custom Prompt'],
] as const;

const deliveryActions = [
  ['send', 'deliverySendNow', 'send a waiting delivery now'],
  [
    'withdraw',
    'deliveryWithdraw',
    'withdraw a waiting delivery, or dismiss an uncertain or unsent one; withdrawing an instruction cancels its round',
  ],
  ['resend', 'deliveryResend', 'send a delivery again'],
] as const;

/** Adds the commands that read a Task's terminals and send input to them. */
export function addTerminalCommands(task: Command): void {
  withExamples(
    task.command('say <id> <text>'),
    'tandem task say 3fa "Also cover the logout route"',
    'tandem task say 3fa - < brief.md',
  )
    .description('queue a message to the planner; - reads it from standard input')
    // A text may start with a dash, as a list does.
    .allowUnknownOption()
    .action(async (id: string, text: string) =>
      printTask(await api('workspaceTaskSay', { id, text: text === '-' ? await readText(process.stdin) : text })),
    );

  task
    .command('screen <id> <slot>')
    .description(
      "print a terminal's screen; a slot is planner, executor, terminal1 or terminal2, or a shell's name, or run",
    )
    .action(async (id: string, slot: string) => {
      const screen = await (isShellName(slot)
        ? api('shellScreen', { id, shell: slot })
        : api('slotScreen', { id, slot }));
      printResult(screen, () => screen.text);
    });

  withExamples(task.command('keys <id> <slot> <text>'), "tandem task keys 3fa planner $'\\r'")
    .description('send raw input to a terminal, as if you typed it')
    .allowUnknownOption()
    .action(async (id: string, slot: string, text: string) =>
      printTask(
        await (isShellName(slot) ? api('shellKeys', { id, shell: slot, text }) : api('slotKeys', { id, slot, text })),
      ),
    );

  for (const [name, operation, description] of slotActions) {
    task
      .command(`${name} <id> <slot>`)
      .description(description)
      .action(async (id: string, slot: string) => printTask(await api(operation, { id, slot })));
  }

  for (const [name, operation, description] of deliveryActions) {
    task
      .command(`${name} <id> <delivery>`)
      .description(description)
      .action(async (id: string, delivery: string) =>
        printTask(await api(operation, { id, delivery: delivery.toLowerCase() })),
      );
  }
}
