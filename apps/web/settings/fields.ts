/** Converts arguments, environment variables and keys between their config.json form and editable text. */
import { SubmitKey } from '#protocol/settings';

const needsNoQuotes = /^(?:[\p{L}\p{N}_@%+=:,./~-]|\$\{\w+\})+$/u;

const quoteWord = (word: string) => `'${word.replaceAll("'", `'"'"'`)}'`;

export const formatWords = (words: string[]) =>
  words.map((word) => (needsNoQuotes.test(word) ? word : quoteWord(word))).join(' ');

/** Whitespace, a single-quoted or double-quoted string, an escaped character, `${NAME}`, or any one character. */
const TOKEN_PATTERN = /\s+|'[^']*'|"(?:\\.|[^"\\])*"|\\.|\$\{(?:[^}]*\})?|./gsu;

type WordsError = 'noShell' | 'unclosedQuote' | 'unclosedBrace';

function findTokenError(token: string, isWordStart: boolean): WordsError | undefined {
  if (token === '${') return 'unclosedBrace';
  if (/^['"\\]$/.test(token)) return 'unclosedQuote';
  return /^[|&;<>()]$/.test(token) || (token === '#' && isWordStart) ? 'noShell' : undefined;
}

function unquoteToken(token: string): string {
  if (token.startsWith("'")) return token.slice(1, -1);
  if (token.startsWith('"')) return token.slice(1, -1).replace(/\\(["\\$`])/g, '$1');
  return token.startsWith('\\') ? token.slice(1) : token;
}

/** Splits `line` as a shell does, and expands nothing. `shell-quote` accepts unclosed quotes, and rewrites `${NAME}`. */
function splitWords(line: string): string[] | WordsError {
  const words: string[] = [];
  let isWordStart = true;
  for (const [token] of line.matchAll(TOKEN_PATTERN)) {
    const error = findTokenError(token, isWordStart);
    if (error) return error;
    const isWhitespace = /^\s/.test(token);
    if (!isWhitespace) words.push((isWordStart ? '' : words.pop()) + unquoteToken(token));
    isWordStart = isWhitespace;
  }
  return words;
}

/** The words of `line`, or null if `findWordsError` reports an error. */
export function parseWords(line: string): string[] | null {
  const result = splitWords(line);
  return Array.isArray(result) ? result : null;
}

/** The key of the message that says why `line` can't be split into words. */
export function findWordsError(line: string): WordsError | undefined {
  const result = splitWords(line);
  return Array.isArray(result) ? undefined : result;
}

export const formatEnvironment = (environment: Record<string, string>) =>
  Object.entries(environment)
    .map(([name, value]) => `${name}=${/^\s|\s$|^["']|["']$|[\r\n]/.test(value) ? JSON.stringify(value) : value}`)
    .join('\n');

function unquoteValue(value: string): string {
  try {
    if (value.startsWith('"')) return String(JSON.parse(value));
  } catch {
    // Invalid JSON, such as a quoted Windows path: only the quotes are removed.
  }
  return value.replace(/^(["'])(.*)\1$/, '$2');
}

/** Parses lines of `NAME=value`, with an optional `export`. Returns null if a line is malformed. */
export function parseEnvironment(text: string): Record<string, string> | null {
  const lines = text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'));
  const matches = lines.map((line) => /^(?:export\s+)?([^=\s]+)\s*=\s*(.*)$/s.exec(line));
  if (!matches.every((match) => match !== null)) return null;
  return Object.fromEntries(matches.map(([, name = '', value = '']) => [name, unquoteValue(value)]));
}

/** Writes control characters as JSON escapes. */
export const formatSubmitKey = (submitKey = '') => JSON.stringify(submitKey).slice(1, -1);

/** Returns undefined for an empty `text`, and null unless it is a key's bytes with JSON escapes. */
export function parseSubmitKey(text: string): string | undefined | null {
  try {
    return text.trim() ? SubmitKey.parse(JSON.parse(`"${text.trim()}"`)) : undefined;
  } catch {
    return null;
  }
}
