import type { Screen } from '#protocol/screen';
import type { Adapter } from '../adapter.ts';
import {
  findRowsBetweenBorders,
  blockedRule,
  createComposerRules,
  createSignalRule,
  findQuestionText,
  findWords,
  findSignal,
  getSignalMessage,
  type Composer,
} from '../screen-layout.ts';
import { createOptionSetter } from '../options.ts';
import { claudeConversation } from './conversation.ts';
import { createLaunchCommand } from './launch.ts';
import { findRejectedOption } from './options.ts';
import { librarySandbox } from './sandbox.ts';
import { createClaudeSignalSource } from './signals.ts';

/** The upper border can carry the session's name, or how many rows of a tall draft are hidden. */
const border = /^─{3,}/;

/** The column of the first input character, after `❯` and a space. */
const TEXT_COLUMN = 2;

/** The only placeholder that is shown while suggestions are off, so it must be recognised without colours. */
const queuePlaceholder = /^Press \S+ to edit queued/;

/** Claude Code highlights a command, a mention, an attachment or a keyword in a draft. */
const highlightedDraft = /^([/@[]|\S+$)/;

/** Whether `text` at the cursor is a placeholder or a suggested prompt. A draft has the terminal's default colour. */
const isPlaceholder = ({ cursor }: Screen, text: string): boolean =>
  cursor.dim ||
  cursor.color === 'gray' ||
  (cursor.color === 'chromatic' && !highlightedDraft.test(text)) ||
  queuePlaceholder.test(text);

/** After a turn, the signal remains `working` while a background shell runs, and its message says so. */
const signalsBackgroundCommand = (screen: Screen): boolean =>
  getSignalMessage(screen)?.endsWith('still running') ?? false;

const findTurnSignal = (screen: Screen): string | undefined =>
  signalsBackgroundCommand(screen) ? undefined : findSignal(screen, 'state=working');

/** After a sign-in error the signal is `blocked` until the next prompt, although the composer has the focus. */
const findDialogSignal = (screen: Screen): string | undefined =>
  findSignal(screen, 'kind=auth') ? undefined : blockedRule.match(screen);

function findComposer(screen: Screen): Composer | undefined {
  const { row, column } = screen.cursor;
  const region = findRowsBetweenBorders(screen, row, { top: border, bottom: border });
  // A menu keeps the cursor on its own `❯`, which is indented.
  if (!region || findDialogSignal(screen) || column < TEXT_COLUMN) return undefined;

  const { top, rows, footer } = region;
  const [first = ''] = rows;
  const isScrolled = top < 0 || /↑ \d+ more/.test(screen.lines[top] ?? '');
  if (!/^[❯!]/.test(first) && !(isScrolled && /^(\s\s|$)/.test(first))) return undefined;

  const isAtStart = first.startsWith('❯') && row === top + 1 && column === TEXT_COLUMN;
  const text = first.slice(TEXT_COLUMN);
  return { rows, footer, isEmpty: isAtStart && (isPlaceholder(screen, text) || (text === '' && rows.length === 1)) };
}

/** A dialog starts at the last border. One that lies over the transcript has a border of `▔`. */
function getDialogRows({ lines }: Screen): string[] {
  const top = lines.findLastIndex((line) => /^[─▔]{8,}/.test(line));
  return lines.slice(Math.max(0, top));
}

export const claude: Adapter = {
  label: 'Claude Code',
  command: 'claude',
  installCommand: 'npm install -g @anthropic-ai/claude-code',
  childVariablePattern: /^(CLAUDECODE|CLAUDE_PID|CLAUDE_CODE_(ENTRYPOINT|SESSION_ID|CHILD_SESSION|SSE_PORT|EXECPATH))$/,
  role: 'systemPrompt',
  // A planner's first prompt waits for the hooks and the MCP server.
  roleTimeoutMs: 5000,
  // A result of 60 kB is replaced by a preview, and one of 30 kB is not. So the default page size fits.
  tools: 'mcp',
  enterDelay: 0,

  rules: createComposerRules({
    findComposer,
    getDialogRows,
    dialogs: [
      createSignalRule('question'),
      ['question', 'question', /\d\. Type something/],
      ['limit', 'limit', /\d\. Stop and wait for limit/],
      ['trust', 'trust', /Trust this (folder|repository)\?|Yes, I trust this (folder|repository)/],
      ['api-key', 'login', /Do you want to use this API key\?/],
      ['login', 'login', /Select login method/],
      ['permission', 'permission', /Do you want to [^?]+\?|tab to amend/i],
      createSignalRule('permission'),
      { ...blockedRule, match: findDialogSignal },
      ['picker', 'picker', /esc to (cancel|close|go back|clear|exit)|❯ \d+\. |▔{8}/i],
    ],
    working: {
      looksFor: 'the status signal "working" for a turn, or "to interrupt" under the composer',
      match: (screen, { footer }) => findTurnSignal(screen) ?? findWords(footer, /\S+ to interrupt/),
    },
  }),

  readQuestion: (screen) =>
    getSignalMessage(screen)?.replace(/^answer: /, '') ?? findQuestionText(getDialogRows(screen)),

  // The status signal can be `done` although the shell runs, and a narrow terminal truncates the footer.
  showsBackgroundCommand: (screen) =>
    signalsBackgroundCommand(screen) || findWords(findComposer(screen)?.footer ?? [], /· \d+ shells?\b/) !== undefined,

  // The footer shows Vim's mode, or else the key that interrupts, in a hint that can be truncated.
  consumesEscape: (screen) =>
    findWords(findComposer(screen)?.footer ?? [], /-- (INSERT|VISUAL)|(?<! esc) to int/) !== undefined,

  showsQueuedPrompt: (screen) => queuePlaceholder.test(findComposer(screen)?.rows[0]?.slice(TEXT_COLUMN) ?? ''),

  isSandboxed: () => false,

  findRejectedOption,

  taskOptions: {
    model: createOptionSetter('--model'),
    effort: createOptionSetter('--effort'),
    effortLevels: ['low', 'medium', 'high', 'xhigh', 'max'],
  },

  signals: createClaudeSignalSource,
  conversation: claudeConversation,
  checkSandbox: librarySandbox,
  launch: createLaunchCommand,
};
