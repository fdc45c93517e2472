import type { Command } from 'commander';
import { DEFAULT_SEARCH_RESULTS, MAX_PAGE_SIZE } from '#protocol/limits';
import type { SearchResult } from '#protocol/search';
import { splitSnippet } from '#shared/snippet';
import { createNumberParser, withExamples } from '../arguments.ts';
import { api } from '../connection.ts';
import { printMissingMachines } from '../machine-option.ts';
import { applyStyle, printResult, sanitizeText } from '../output.ts';

function formatResult(result: SearchResult): string {
  const { taskId, title, kind, round } = result;
  const snippet = splitSnippet(result)
    .map(({ text, isMatch }) => (isMatch ? applyStyle('bold', sanitizeText(text)) : sanitizeText(text)))
    .join('');
  const heading = `${taskId}  ${sanitizeText(title)}`;
  if (kind === 'title') return heading;
  return `${heading}\n  ${applyStyle('dim', sanitizeText(round ? `${round} ${kind}:` : `${kind}:`))} ${snippet}`;
}

export function addSearchCommand(program: Command): void {
  const command = program
    .command('search')
    .description('find Tasks by their titles, messages, instructions, reports, verdicts and changed paths')
    .argument('<text...>', 'words, or their starts, in any order')
    .option('--limit <count>', 'the most Tasks to list', createNumberParser(1, MAX_PAGE_SIZE), DEFAULT_SEARCH_RESULTS)
    .action(async (words: string[], { limit }: { limit: number }) => {
      const { results, unindexedTaskCount, missingMachines } = await api('search', { text: words.join(' '), limit });
      printResult(results, () => results.map(formatResult).join('\n') || 'No Task matches.');
      if (unindexedTaskCount > 0)
        console.error(`${unindexedTaskCount} older Tasks are not indexed yet, so this result is incomplete.`);
      printMissingMachines(missingMachines);
    });
  withExamples(command, 'tandem search login limit', 'tandem search auth/session.ts --json');
}
