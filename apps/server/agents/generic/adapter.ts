import stringWidth from 'string-width';
import type { Screen } from '#protocol/screen';
import type { ScreenPatterns } from '#protocol/settings';
import type { Adapter, ScreenRule } from '../adapter.ts';
import { getCursorLine, getLastRows } from '../screen-layout.ts';
import { matchUserPattern } from './user-pattern.ts';

/** A status line, a framed prompt and a footer. */
const DEFAULT_ROWS = 5;

/** Sufficient for CLIs that treat an Enter right after a paste as part of the paste. */
const DEFAULT_ENTER_DELAY_MS = 400;

/** The adapter for any other CLI, from its `config.json` entry. Without `patterns`, every screen is `unknown`. */
export function createGenericAdapter(name: string, patterns: ScreenPatterns | undefined): Adapter {
  return {
    label: name,
    command: name,
    role: 'typed',
    tools: 'shell',
    enterDelay: DEFAULT_ENTER_DELAY_MS,
    rules: patterns ? createRules(patterns) : [],
    isSandboxed: () => false,
    launch: ({ args }) => ({ args }),
  };
}

function createRules(patterns: ScreenPatterns): ScreenRule[] {
  const rows = patterns.rows ?? DEFAULT_ROWS;
  const prompt = new RegExp(patterns.prompt);

  const createLastRowsRules = (kind: 'dialog' | 'working'): ScreenRule[] => {
    const source = patterns[kind];
    if (source === undefined) return [];
    const pattern = new RegExp(source);
    return [
      {
        name: kind,
        kind,
        ...(kind === 'dialog' && { dialog: 'other' }),
        looksFor: `${pattern} in the last ${rows} rows`,
        match: (screen) => getLastRows(screen, rows).find((line) => matchUserPattern(pattern, line)),
      },
    ];
  };

  const createPromptRule = (kind: 'idle' | 'draft', looksFor: string): ScreenRule => ({
    name: kind,
    kind,
    looksFor: `${prompt} on the cursor's row, ${looksFor}`,
    match: (screen) => (readPrompt(screen, prompt) === kind ? getCursorLine(screen) : undefined),
  });

  return [
    ...createLastRowsRules('dialog'),
    createPromptRule('draft', 'with text after it'),
    ...createLastRowsRules('working'),
    createPromptRule('idle', 'with nothing typed after it'),
  ];
}

function readPrompt(screen: Screen, prompt: RegExp): 'idle' | 'draft' | undefined {
  const { column, dim } = screen.cursor;
  // Rows have trailing whitespace trimmed, and most prompts end in a space, so pad up to the cursor.
  const text = getCursorLine(screen);
  const line = text + ' '.repeat(Math.max(0, column - stringWidth(text)));
  const match = matchUserPattern(prompt, line);
  if (!match) return undefined;

  const end = match.index + match[0].length;
  const cursorOffset = column - stringWidth(line.slice(0, end));
  // A menu can mark its selection with the prompt character, but its cursor is then before the prompt's end.
  if (cursorOffset < 0) return undefined;

  const rawInput = line.slice(end).replace(/[│┃]$/, '').trim();
  const isPlaceholder = dim && /^\s*$/.test(line.slice(end, end + cursorOffset));
  return rawInput && !isPlaceholder ? 'draft' : 'idle';
}
