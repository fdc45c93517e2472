import type { Command } from 'commander';
import { api } from '../connection.ts';
import { printResult } from '../output.ts';

export function addNotificationCommands(program: Command): void {
  program
    .command('notification')
    .description('check that notifications arrive')
    .command('test')
    .description('run notifyCommand with a test message')
    .action(async () =>
      printResult(await api('notificationTest', {}), () => 'notifyCommand has run without an error.'),
    );
}
