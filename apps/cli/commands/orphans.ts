import type { Command } from 'commander';
import type { ServerInfo } from '#protocol/workspace';
import { api } from '../connection.ts';
import { sanitizeText, applyStyle, printResult, formatTable } from '../output.ts';

function printOrphans({ orphans }: ServerInfo): void {
  const header = ['SESSION', 'PID', 'FOLDER'].map((name) => applyStyle('dim', name));
  const rows = orphans.map(({ sessionId, pid, cwd }) => [sessionId, String(pid), sanitizeText(cwd)]);
  printResult(orphans, () => (rows.length > 0 ? formatTable([header, ...rows]) : 'There are no orphaned Sessions.'));
}

export function addOrphanCommands(program: Command): void {
  const orphans = program
    .command('orphans')
    .description('list the running terminals that no Task explains')
    .action(async () => printOrphans(await api('serverGet', {})));

  orphans
    .command('screen <session>')
    .description('print its screen')
    .action(async (session: string) => {
      const screen = await api('orphanScreen', { session });
      printResult(screen, () => screen.text);
    });

  orphans
    .command('end <session>')
    .description('end it and its descendants')
    .action(async (session: string) => printOrphans(await api('orphanEnd', { session })));

  orphans
    .command('dismiss <session>')
    .description('leave it running, and let Tasks in its folder reopen')
    .action(async (session: string) => printOrphans(await api('orphanDismiss', { session })));
}
