import { relative } from 'node:path';
import type { Screen } from '#protocol/screen';
import type { Adapter, ScreenRule } from '../adapter.ts';
import {
  findRowsBetweenBorders,
  createComposerRules,
  findQuestionText,
  findWords,
  type Composer,
} from '../screen-layout.ts';
import { rejectionReasons, hasOption, createOptionSetter, createOptionValidator } from '../options.ts';
import { buildGeminiLaunch, createGeminiSignalSource } from './signals.ts';

/** Half blocks, or plain lines where Gemini CLI uses no background colour. */
const borders = { top: /^[▄─]{8,}$/, bottom: /^[▀─]{8,}$/ };

/** The last column of a row in the alternate buffer. */
const scrollbar = /[█▄▀]$/;

/** The rows between the transcript and the composer: the spinner, a separator and the hints. */
const STATUS_ROWS = 6;

/** Earlier messages are drawn like the composer, so only the one that holds the cursor counts. */
function findComposer(screen: Screen): Composer | undefined {
  const region = findRowsBetweenBorders(screen, screen.cursor.row, borders);
  if (!region || screen.title.startsWith('✋')) return undefined;

  const { rows, footer } = region;
  // `*` replaces `>` in auto-approve mode. The placeholder follows a rendered cursor, and can be truncated.
  return { rows, footer, isEmpty: /^ [>*] {3}(Type your message|Press '(Esc|i)' for )/.test(rows[0] ?? '') };
}

/** A dialog is a frame with nothing under it. One that was answered stays on the screen while the CLI restarts. */
function getDialogRows(screen: Screen): string[] {
  const lines = screen.lines.map((line) => line.replace(scrollbar, '').trimEnd());
  const bottom = lines.findLastIndex(Boolean);
  if (!/^ ?╰/.test(lines[bottom] ?? '')) return [];
  const top = lines.findLastIndex((line) => /^ ?╭/.test(line));
  return lines.slice(Math.max(0, top), bottom);
}

function findWorkingIndicator({ title, lines, cursor }: Screen): string | undefined {
  // The title takes precedence over the rows, unless the user has disabled the title status.
  if (/^[◇✦⏲]/.test(title)) return title.startsWith('◇') ? undefined : title.trim();
  return findWords(lines.slice(Math.max(0, cursor.row - STATUS_ROWS), cursor.row), /\(esc to cancel, \d/);
}

const isSandboxed = (args: string[]) => hasOption(args, '-s', '--sandbox') && !args.includes('--sandbox=false');

/** The user's own menus leave the title as it is. */
const actionRequiredRule: ScreenRule = {
  name: 'action-required',
  kind: 'dialog',
  dialog: 'other',
  looksFor: '"✋" in the title',
  match: ({ title }) => (title.startsWith('✋') ? title.trim() : undefined),
};

export const gemini: Adapter = {
  label: 'Gemini CLI',
  command: 'gemini',
  installCommand: 'npm install -g @google/gemini-cli',
  childVariablePattern: /^(GEMINI_CLI|GEMINI_CLI_NO_RELAUNCH|GEMINI_CLI_IDE_\w+)$/,
  role: 'argument',
  // Gemini CLI needs 3 s under load, and its trust dialog can also open during that time.
  roleTimeoutMs: 15_000,
  tools: 'shell',
  // Gemini CLI treats Enter right after a paste as a newline. 300 ms was the shortest reliable delay.
  enterDelay: 400,

  rules: createComposerRules({
    findComposer,
    getDialogRows,
    dialogs: [
      ['question', 'question', /Answer Questions|Enter a custom value|Review your answers/],
      ['limit', 'limit', /Usage limit reached for|experiencing high demand|\d\. Keep trying/],
      ['permission', 'permission', /Allow execution of|Allow once|Apply this change\?/],
      ['trust', 'trust', /Do you trust the files in this folder\?|\d\. Trust folder/],
      ['login', 'login', /How would you like to authenticate|Sign in with Google|Enter Gemini API Key/],
      actionRequiredRule,
      ['picker', 'picker', /● \S+|Esc to (close|cancel)/],
    ],
    working: {
      looksFor: '"✦" in the title, or "(esc to cancel" just above the composer',
      match: findWorkingIndicator,
    },
  }),

  readQuestion: (screen) => findQuestionText(getDialogRows(screen)),

  consumesEscape: (screen) => findComposer(screen)?.rows[0]?.includes("'Esc' for NORMAL") ?? false,

  isSandboxed,

  findRejectedOption: createOptionValidator({
    [rejectionReasons.exits]: ['-p', '--prompt'],
    [rejectionReasons.firstPrompt]: ['-i', '--prompt-interactive'],
    [rejectionReasons.resumes]: ['-r', '--resume', '--session-file'],
    [rejectionReasons.leavesDirectory]: ['-w', '--worktree'],
  }),

  taskOptions: { model: createOptionSetter('--model', '-m') },

  // The helper is not pre-approved: `--policy` and `--allowed-tools` each replace the user's own rules.
  launch(request) {
    const { args, cwd, rootDirectory } = request;
    // A relative path, because Gemini CLI splits the value at commas.
    const rootArgs = rootDirectory ? [`--include-directories=${relative(cwd, rootDirectory)}`] : [];
    return buildGeminiLaunch({ ...request, args: [...args, ...rootArgs] }, isSandboxed(args));
  },

  signals: (context) => createGeminiSignalSource(context, { getDialogRows, findWorkingIndicator }),
};
