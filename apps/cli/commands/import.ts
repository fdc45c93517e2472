import type { Command } from 'commander';
import { quote } from 'shell-quote';
import type { AgentCommand } from '#protocol/import';
import { resolveUserPath } from '#shared/node/paths';
import { withExamples } from '../arguments.ts';
import { confirm, isInteractive } from '../confirm.ts';
import { api } from '../connection.ts';
import { isJsonOutput, sanitizeText, printResult, withProgress } from '../output.ts';
import { withServer } from '../start.ts';

const formatAgent = ({ name, command, args, replaces }: AgentCommand) =>
  `  ${name}: ${quote([command, ...args])}${replaces ? `\n    in place of ${quote([replaces.command, ...replaces.args])}` : ''}`;

async function importAgents(path: string, token: string): Promise<void> {
  const result = await api('importAgents', { path, token });
  printResult(result, () => sanitizeText(['Saved to config.json:', ...result.agents.map(formatAgent)].join('\n')));
}

async function importTasks(path: string): Promise<void> {
  const report = await withProgress('Importing', () => api('importRun', { path }));
  const { imported, skipped, agentCommands } = report;
  const lines = [
    ...imported.map(({ task, note }) => `Imported ${task.id}  ${task.title}${note ? `\n  ${note}` : ''}`),
    ...skipped.map(({ file, reason }) => `Skipped ${file}\n  ${reason}`),
    `${imported.length} imported, ${skipped.length} skipped.`,
  ];
  printResult(report, () => sanitizeText(lines.join('\n')));
  if (!agentCommands || isJsonOutput) return;

  const { agents, token } = agentCommands;
  const preview = ['\n.agent-bus/config.json has these agent commands:', ...agents.map(formatAgent)].join('\n');
  if (await confirm(preview, 'Run them for these agents, in every Project?')) return importAgents(path, token);
  const hint = `They were not imported. To use them in every Project: ${quote(['tandem', 'import', path, '--agents', token])}`;
  console.log(sanitizeText(isInteractive() ? hint : `${preview}\n${hint}`));
}

export function addImportCommand(program: Command): void {
  withExamples(program.command('import [dir]'), 'tandem import ~/code/shop-api')
    .description("bring in a repository's Tasks from coordinate-agents 3.0; its files stay as they are")
    .option('--agents <token>', 'save the agent commands that an earlier import showed with this token')
    .action((directory: string | undefined, { agents: token }: { agents?: string }) => {
      const path = resolveUserPath(directory ?? '.');
      return withServer(() => (token === undefined ? importTasks(path) : importAgents(path, token)));
    });
}
