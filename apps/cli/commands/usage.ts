import type { Command } from 'commander';
import { DEFAULT_USAGE_DAYS, MAX_USAGE_DAYS } from '#protocol/limits';
import type { Quota, Usage, UsageReport } from '#protocol/usage';
import { formatWindowName, usageFields } from '#shared/usage';
import { createNumberParser, withExamples } from '../arguments.ts';
import { api } from '../connection.ts';
import { formatLocation, printMissingMachines } from '../machine-option.ts';
import { applyStyle, formatElapsedTime, formatTable, printResult, sanitizeText } from '../output.ts';

const formatHeader = (...names: string[]) => names.map((name) => applyStyle('dim', name));

/** Pads every figure to `width`, so that all tables have the same right-aligned columns. */
function formatUsageTable(heading: string, entries: [name: string, usage: Usage][], width: number): string {
  const alignRight = (cell: string) => cell.padStart(width);
  return formatTable([
    formatHeader(...['INPUT', 'CACHED', 'OUTPUT', 'REQUESTS'].map(alignRight), heading),
    ...entries.map(([name, usage]) => [
      ...usageFields.map((field) => alignRight(usage[field].toLocaleString('en'))),
      sanitizeText(name),
    ]),
  ]);
}

function formatUsage({ days, total, projects, tasks, taskCount, agents }: UsageReport): string[] {
  const period = days === 1 ? 'the last 24 hours' : `the last ${days} days`;
  if (!total) return [`No agent has reported any usage in ${period}.`];

  const width = Math.max('REQUESTS'.length, ...usageFields.map((field) => total[field].toLocaleString('en').length));
  const tables: Record<string, [string, Usage][]> = {
    PROJECT: projects.map(({ machine, path, usage }) => [formatLocation(machine, path), usage]),
    TASK: tasks.map(({ id, title, usage }) => [`${id}  ${title}`, usage]),
    AGENT: [...agents.map(({ agent, usage }): [string, Usage] => [agent, usage]), ['Total', total]],
  };
  return [
    `Tokens in ${period}. INPUT includes CACHED.`,
    ...Object.entries(tables).map(([heading, entries]) => formatUsageTable(heading, entries, width)),
    ...(taskCount > tasks.length ? [`Only the ${tasks.length} largest of ${taskCount} Tasks are listed.`] : []),
  ];
}

function formatQuotas(quotas: Quota[]): string[] {
  const rows = quotas.flatMap(({ agent, machine, windows }) =>
    windows.map((quotaWindow) => [
      sanitizeText(formatLocation(machine, agent)),
      sanitizeText(formatWindowName(quotaWindow, windows, 'en')),
      `${Math.round(quotaWindow.usedPercent)}%`,
      quotaWindow.resetsAt === null ? '' : new Date(quotaWindow.resetsAt).toLocaleString('sv'),
      `${formatElapsedTime(quotaWindow.reportedAt)} ago`,
    ]),
  );
  return rows.length > 0 ? [formatTable([formatHeader('QUOTA', 'WINDOW', 'USED', 'RESETS', 'REPORTED'), ...rows])] : [];
}

export function addUsageCommand(program: Command): void {
  const command = program
    .command('usage')
    .description("show the tokens by Project, Task and agent, and each account's quota windows")
    .option('--days <count>', 'how many days to cover', createNumberParser(1, MAX_USAGE_DAYS), DEFAULT_USAGE_DAYS)
    .action(async ({ days }: { days: number }) => {
      const report = await api('usageGet', { days });
      printResult(report, () => [...formatUsage(report), ...formatQuotas(report.quotas)].join('\n\n'));
      printMissingMachines(report.missingMachines);
    });
  withExamples(command, 'tandem usage --days 1', 'tandem usage --json | jq .total');
}
