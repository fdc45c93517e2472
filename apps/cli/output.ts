import { stripVTControlCharacters, styleText } from 'node:util';
import type { AppError } from '#protocol/errors';

const ownArguments = process.argv.includes('--') ? process.argv.slice(0, process.argv.indexOf('--')) : process.argv;

/** Read here and not from the parser, so that an error of the parser's own is JSON too. */
export const isJsonOutput = ownArguments.includes('--json');

type Style = Parameters<typeof styleText>[0];

const hasColors = process.stdout.isTTY && process.stdout.hasColors();

/** `hasColors` follows NO_COLOR. */
export const applyStyle = (style: Style, text: string): string => (hasColors ? styleText(style, text) : text);

/** Escapes control characters in untrusted `text`, so that it cannot move the cursor or set the terminal title. */
export const sanitizeText = (text: string): string =>
  text.replace(/\r\n|[^\P{Cc}\n\t]/gu, (control) =>
    control === '\r\n' ? '\n' : `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );

/** Prints `value` as JSON with `--json`, and otherwise the result of `formatText`. */
export function printResult(value: unknown, formatText: () => string): void {
  console.log(isJsonOutput ? JSON.stringify(value) : formatText());
}

export function printError(error: AppError): void {
  if (isJsonOutput) console.log(JSON.stringify(error));
  else console.error(sanitizeText(error.message));
}

/** Aligns the columns of `rows`. The last column is not padded, so it may contain any text. */
export function formatTable(rows: string[][]): string {
  const getWidth = (cell = '') => stripVTControlCharacters(cell).length;
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => getWidth(row[column])))) ?? [];
  const padCell = (cell: string, column: number) =>
    cell + ' '.repeat(Math.max(0, (widths[column] ?? 0) - getWidth(cell)));
  return rows.map((row) => [...row.slice(0, -1).map(padCell), row.at(-1)].join('  ').trimEnd()).join('\n');
}

export function formatElapsedTime(time: number): string {
  const seconds = Math.max(0, Math.round((Date.now() - time) / 1000));
  if (seconds < 90) return `${seconds} s`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min`;
  return seconds < 36 * 3600 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86_400)} days`;
}

let isProgressPaused = false;

/** Clears the current line, and draws no progress line while `operation` runs, since that would erase its prompt. */
export async function withProgressPaused<Result>(operation: () => Promise<Result>): Promise<Result> {
  isProgressPaused = true;
  process.stderr.write('\r\x1b[K');
  try {
    return await operation();
  } finally {
    isProgressPaused = false;
  }
}

/** Shows a progress line on stderr while `operation` runs, unless `--json` is set or stderr is not a TTY. */
export async function withProgress<Result>(
  initialLine: string,
  operation: (update: (line: string) => void) => Promise<Result>,
): Promise<Result> {
  if (isJsonOutput || !process.stderr.isTTY) return operation(() => {});
  const startedAt = Date.now();
  let line = initialLine;
  const drawLine = (text: string) => process.stderr.write(`\r\x1b[K${text.slice(0, process.stderr.columns - 1)}`);
  const interval = setInterval(() => {
    if (!isProgressPaused) drawLine(`${formatElapsedTime(startedAt)}  ${sanitizeText(line)}`);
  }, 250);
  try {
    return await operation((next) => (line = next));
  } finally {
    clearInterval(interval);
    drawLine('');
  }
}
