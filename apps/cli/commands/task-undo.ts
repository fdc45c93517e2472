import type { Command } from 'commander';
import { quotePathIfNeeded } from '#shared/diff/patch';
import { formatUndoFiles } from '#shared/diff/undo-text';
import type { UndoPreview } from '#protocol/undo';
import { isInteractive, confirm } from '../confirm.ts';
import { api } from '../connection.ts';
import { printResult, sanitizeText, withProgress } from '../output.ts';

interface UndoFlags {
  round?: string;
  dryRun?: boolean;
  yes?: boolean;
}

const commands = [
  {
    action: 'undo',
    pastTense: 'Undid',
    description: "reverse a round's changes in the working tree",
    fallback: 'the last one',
  },
  {
    action: 'redo',
    pastTense: 'Redid',
    description: 'bring back what an undo took',
    fallback: 'the one that was undone last',
  },
] as const;

function formatPreview(action: string, preview: UndoPreview): string {
  const lines = [
    `The ${action} of ${preview.round} would:`,
    preview.total > 0 ? formatUndoFiles(preview) : 'change no file',
    ...preview.conflicts.map((path) => `be refused: ${quotePathIfNeeded(path)} collides with later edits`),
    ...preview.notKept.map((path) => `be refused: the content of ${quotePathIfNeeded(path)} was not kept`),
  ];
  return sanitizeText(lines.join('\n').replaceAll('\n', '\n  '));
}

export function addUndoCommands(task: Command): void {
  for (const { action, pastTense, description, fallback } of commands) {
    task
      .command(`${action} <id>`)
      .description(description)
      .option('--round <round>', `the round; by default, ${fallback}`)
      .option('--dry-run', 'only show what would change')
      .option('-y, --yes', 'do not ask first, as outside a terminal')
      .action(async (id: string, { round, dryRun, yes }: UndoFlags) => {
        const preview = dryRun || (!yes && isInteractive()) ? await api(`${action}Preview`, { id, round }) : undefined;
        if (preview && dryRun) return printResult(preview, () => formatPreview(action, preview));
        // The server refuses any other preview, and gives the cause.
        const isApplicable = preview && preview.total > 0 && preview.conflicts.length + preview.notKept.length === 0;
        if (isApplicable && !(await confirm(formatPreview(action, preview), 'Go ahead?'))) {
          process.exitCode = 1;
          return console.error('Nothing was changed.');
        }

        const request = { id, round: preview?.round ?? round, token: preview?.token };
        const result = await withProgress('Writing files', () => api(`${action}Apply`, request));
        printResult(result, () => sanitizeText(`${pastTense} ${result.round}.\n${formatUndoFiles(result)}`.trim()));
      });
  }
}
