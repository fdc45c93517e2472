import type { Command } from 'commander';
import type { Finding } from '#protocol/doctor';
import { getDataDirectory } from '#shared/node/paths';
import { loadDoctor } from '../../server/entry.ts';
import { sanitizeText, applyStyle, printResult, formatTable, withProgress } from '../output.ts';

const outcomeSymbols = {
  ok: applyStyle('green', '✓'),
  absent: applyStyle('dim', '-'),
  problem: applyStyle('red', '✗'),
};

export function formatFindings(findings: Finding[]): string {
  const rows = findings.flatMap(({ outcome, name, detail, remedy }) => [
    [outcomeSymbols[outcome], sanitizeText(name), sanitizeText(detail)],
    ...(remedy ? [['', '', applyStyle('bold', sanitizeText(remedy))]] : []),
  ]);
  const problemCount = findings.filter(({ outcome }) => outcome === 'problem').length;
  const summary =
    problemCount === 0 ? 'No problem found.' : `${problemCount} ${problemCount === 1 ? 'problem' : 'problems'} found.`;
  return `${formatTable(rows)}\n\n${summary}`;
}

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('check Node.js, Git, terminals, the data folder, the settings and each agent; needs no server')
    .action(async () => {
      const { runDiagnostics } = await loadDoctor();
      const diagnosis = await withProgress('Asking each agent for its version', () =>
        runDiagnostics(getDataDirectory(), process.env),
      );
      printResult(diagnosis, () => formatFindings(diagnosis.findings));
      if (!diagnosis.ok) process.exitCode = 1;
    });
}
