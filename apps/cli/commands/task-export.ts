import type { Command } from 'commander';
import { withExamples } from '../arguments.ts';
import { api } from '../connection.ts';

export function addExportCommand(task: Command): void {
  const command = task
    .command('export <id>')
    .description("print a Task's event log as JSON, with no instruction, summary or secret in it")
    .action(async (id: string) => console.log(JSON.stringify(await api('workspaceTaskExport', { id }))));

  withExamples(command, 'tandem task export 3f9a > stuck.json');
}
