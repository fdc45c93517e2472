import type { DialogKind } from '#machines/vocabulary';
import type { Screen } from '#protocol/screen';
import type { ScreenRule } from '../adapter.ts';
import { createSignalRule, findQuestionText, getCursorLine, getLastRows } from '../screen-layout.ts';

/** Codex truncates the thread id in its title to 29 characters: `01a2d6e2-bcea-79a1-a3c3-8c375... | Ready`. */
export const parseThreadPrefix = (title: string): string | undefined =>
  /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{5,12}\b/.exec(title)?.[0];

/** The rows above the composer that hold the status of a running turn. */
const STATUS_ROWS = 5;

const parseRunState = ({ title }: Screen) => /(?:^|\| )(Starting|Ready|Working|Thinking|Waiting)$/.exec(title)?.[1];

const parseSignalState = ({ status }: Screen) => /\bstate=(idle|done|error|working|blocked)\b/.exec(status ?? '')?.[1];

const findBlockedSignal = (screen: Screen, detail = '') =>
  parseSignalState(screen) === 'blocked' && screen.status?.includes(detail) ? screen.status : undefined;

/** Each reasoning effort can have its own prompt marker, such as `›` or `»`. The transcript's marker is `•`. */
const promptMarker = /^(?!•)[^\p{ASCII}\p{L}\p{N}\s]( |$)/u;

/** The first row of the text field that holds the cursor: a prompt marker, or `!` in shell mode, above indented rows. */
function findFieldStart({ lines, cursor }: Screen): string | undefined {
  const start = lines.slice(0, cursor.row + 1).findLast((line) => /^ ?\S/.test(line));
  return cursor.visible && start !== undefined && (promptMarker.test(start) || /^!( |$)/.test(start))
    ? start
    : undefined;
}

/**
 * The key hint row under a dialog. Only this row distinguishes a dialog's text field, such as that of /rename, from the
 * composer. Two rows are searched, because a narrow terminal wraps the hints. The key map decides the keys' names,
 * so the actions' names match too. The composer of a scrolled transcript has the hint `enter/esc latest`.
 */
function findKeyHints(screen: Screen): string | undefined {
  if (findFieldStart(screen) === undefined)
    return getLastRows(screen, 2).find((line) => /\b(enter|esc)\b|\S (select|confirm|back)\b/i.test(line));

  const below = { ...screen, lines: screen.lines.slice(screen.cursor.row + 1) };
  return getLastRows(below, 2).find((line) => /(^\s*|\| )(press )?(enter |\S+ (to )?(submit|confirm)\b)/i.test(line));
}

/** Undefined unless the cursor is in the composer. In an empty composer, the cursor is on a dim placeholder. */
function getComposerState(screen: Screen): 'empty' | 'text' | undefined {
  if (findFieldStart(screen) === undefined || findKeyHints(screen)) return undefined;
  return screen.cursor.dim && screen.cursor.column === 2 && promptMarker.test(getCursorLine(screen)) ? 'empty' : 'text';
}

/** Before the Conversation opens there is no transcript, so all text on the screen is Codex's own UI. */
const isBeforeConversation = (screen: Screen): boolean =>
  parseThreadPrefix(screen.title) === undefined && !getComposerState(screen);

/**
 * The open menu's item that matches `label`. Only the last numbered list is searched: the transcript can hold any text.
 */
function findMenuChoice(screen: Screen, label: RegExp): string | undefined {
  const isMenuOpen = isBeforeConversation(screen) || (findKeyHints(screen) ?? findBlockedSignal(screen)) !== undefined;
  const first = screen.lines.findLastIndex((line) => /^[›> ]+1\. /.test(line));
  if (!isMenuOpen || first < 0 || getComposerState(screen)) return undefined;

  return screen.lines.slice(first).find((line) => label.test(/^[›> ]+\d+\. (.*)/.exec(line)?.[1] ?? ''));
}

/** Codex renders the composer immediately, and buffers input until the Conversation is open. */
function matchLoading(screen: Screen): string | undefined {
  if (!getComposerState(screen)) return undefined;

  const state = parseRunState(screen);
  if (state === 'Starting' || (state && !parseThreadPrefix(screen.title))) return screen.title;
  if (!state && !parseSignalState(screen)) return 'no run state yet';

  // On resume, the title shows the id and Ready just before Codex detects that another process has it locked.
  const bannerIndex = screen.lines.findIndex((line) => line.includes('>_ OpenAI Codex'));
  const statusLine = screen.lines
    .slice(bannerIndex)
    .find((line, row) => row > 0 && /^ ?\S|^ +(Resuming session|loading$)/.test(line));
  return bannerIndex >= 0 && statusLine?.startsWith('  ') ? statusLine : undefined;
}

/** The status signal is undocumented, so the title's run state is the fallback. */
function getTurnState(screen: Screen): 'running' | 'over' {
  const isTitleBusy = (parseRunState(screen) ?? 'Ready') !== 'Ready';
  return parseSignalState(screen) === 'working' || isTitleBusy ? 'running' : 'over';
}

const createEmptyComposerMatcher = (expected: ReturnType<typeof getTurnState>) => (screen: Screen) =>
  getComposerState(screen) === 'empty' && getTurnState(screen) === expected
    ? (screen.status ?? screen.title)
    : undefined;

const createDialogRule = (
  name: string,
  kind: DialogKind,
  looksFor: string,
  match: ScreenRule['match'],
): ScreenRule => ({
  name,
  kind: 'dialog',
  dialog: kind,
  looksFor,
  match,
});

const questionHeading = /^ +Question \d+\/\d+/;

export const readQuestion = ({ lines }: Screen): string | undefined =>
  findQuestionText(lines.slice(lines.findLastIndex((line) => questionHeading.test(line)) + 1));

/** Escape leaves Vim's insert mode or returns a scrolled transcript to its end, and interrupts only otherwise. */
export const consumesEscape = ({ lines, cursor }: Screen): boolean =>
  lines.slice(cursor.row + 1).some((line) => /\b(INSERT|REPLACE)\b|Vim: Insert|esc latest/.test(line)) ||
  lines
    .slice(Math.max(0, cursor.row - STATUS_ROWS), cursor.row)
    .some((line) => /↓ (Back to b|B)ottom|s • (?!esc to)[^)]+ to interrupt\)/.test(line));

/** The prompts that are queued with Tab are listed in the last block above the composer. */
export function showsQueuedPrompt(screen: Screen): boolean {
  if (!getComposerState(screen)) return false;
  const lines = screen.lines.slice(0, screen.cursor.row + 1);
  const headingRow = lines.flatMap((line, row) => (/^ ?\S/.test(line) ? row : [])).at(-2);
  return headingRow !== undefined && /^• Queued follow-up[^]*\n +↳ /.test(lines.slice(headingRow).join('\n'));
}

export const codexRules: ScreenRule[] = [
  createSignalRule('question'),
  createDialogRule(
    'locked',
    'conversationLocked',
    'the keys "r retry" and "f fork" in place of the composer',
    (screen) =>
      getComposerState(screen) ? undefined : getLastRows(screen, 3).find((line) => /^\s*r retry\s+f fork/.test(line)),
  ),
  createDialogRule('archived', 'conversationArchived', 'the choice "Unarchive and resume"', (screen) =>
    findMenuChoice(screen, /^Unarchive/),
  ),
  createDialogRule(
    'trust',
    'trust',
    'the trust signal, or the choice "Trust and continue"',
    (screen) => findBlockedSignal(screen, 'id=startup/trust') ?? findMenuChoice(screen, /^Trust and continue/),
  ),
  createDialogRule(
    'login',
    'login',
    'the choice "Sign in", or "Welcome to Codex" before a Conversation is open',
    (screen) => {
      const welcome = isBeforeConversation(screen)
        ? screen.lines.find((line) => /Welcome to Codex/.test(line))
        : undefined;
      return findMenuChoice(screen, /^Sign in/) ?? welcome;
    },
  ),
  createDialogRule('update', 'update', 'the choice "Update now"', (screen) => findMenuChoice(screen, /^Update now/)),
  createDialogRule(
    'command center',
    'conversationList',
    'the heading "Command Center" before a Conversation is open',
    (screen) => {
      const heading = screen.lines.find((line) => line.trim() !== '') ?? '';
      return isBeforeConversation(screen) && /^\s*(Agent )?Command Center/i.test(heading) ? heading : undefined;
    },
  ),
  createDialogRule('startup question', 'other', 'a menu before a Conversation is open', (screen) =>
    isBeforeConversation(screen) ? findMenuChoice(screen, /./) : undefined,
  ),
  // Codex 0.163 signals no kind.
  createDialogRule('question', 'question', 'the heading "Question 1/1", and the status signal "blocked"', (screen) =>
    findBlockedSignal(screen) && !findBlockedSignal(screen, 'kind=')
      ? screen.lines.findLast((line) => questionHeading.test(line))
      : undefined,
  ),
  createDialogRule('limit', 'limit', 'the choice "Keep current model"', (screen) =>
    findMenuChoice(screen, /^Keep current model/),
  ),
  createDialogRule(
    'approval',
    'permission',
    'the permission signal, or a choice that starts with "Yes,"',
    (screen) => findBlockedSignal(screen, 'kind=permission') ?? findMenuChoice(screen, /^Yes,/),
  ),
  createDialogRule('blocked', 'other', 'the status signal "blocked"', (screen) => findBlockedSignal(screen)),
  createDialogRule('picker', 'picker', 'hints for Enter or Esc in the last rows', findKeyHints),
  createDialogRule('side chat', 'other', 'the placeholder "Ask a follow-up question"', (screen) =>
    getComposerState(screen) === 'empty' && getCursorLine(screen).startsWith('Ask a follow-up', 2)
      ? getCursorLine(screen)
      : undefined,
  ),
  {
    name: 'loading',
    kind: 'loading',
    looksFor:
      'the composer with no thread in the title, the run state "Starting", or "Resuming session" under the banner',
    match: matchLoading,
  },
  {
    // Before `working`, so that nothing is ever added to what the user types during a turn.
    name: 'draft',
    kind: 'draft',
    looksFor: 'the cursor in the composer, and no placeholder under it',
    match: (screen) => (getComposerState(screen) === 'text' ? findFieldStart(screen) : undefined),
  },
  {
    name: 'working',
    kind: 'working',
    looksFor: 'an empty composer, and a status signal or title that says a turn is running',
    match: createEmptyComposerMatcher('running'),
  },
  {
    name: 'idle',
    kind: 'idle',
    looksFor: "the cursor on the composer's dim placeholder, and no turn running",
    match: createEmptyComposerMatcher('over'),
  },
];
