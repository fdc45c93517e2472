import { createInterface } from 'node:readline/promises';
import { quotePathIfNeeded } from '#shared/diff/patch';
import { isJsonOutput, sanitizeText, withProgressPaused } from './output.ts';

export const isInteractive = (): boolean => !isJsonOutput && process.stdin.isTTY && process.stderr.isTTY;

/** Shows `details` and asks `question`. False outside a terminal. */
export async function confirm(details: string, question: string): Promise<boolean> {
  if (!isInteractive()) return false;
  return withProgressPaused(async () => {
    console.error(sanitizeText(details));
    using terminal = createInterface({ input: process.stdin, output: process.stderr });
    // Ctrl-C and Ctrl-D reject the question.
    const answer = await terminal.question(`${question} [y/N] `).catch(() => '');
    return /^y(es)?$/i.test(answer.trim());
  });
}

export const confirmFiles = (heading: string, files: string[], question: string): Promise<boolean> =>
  confirm([heading, ...files.map((path) => `  ${quotePathIfNeeded(path)}`)].join('\n'), question);
