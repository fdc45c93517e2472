import type { Screen } from '#protocol/screen';
import type { Adapter } from '../adapter.ts';
import {
  findRowsBetweenBorders,
  blockedRule,
  createComposerRules,
  createSignalRule,
  findQuestionText,
  findWords,
  getLastRows,
  findSignal,
  type Composer,
} from '../screen-layout.ts';
import { rejectionReasons, hasOption, createOptionSetter, createOptionValidator } from '../options.ts';
import { getQuotaConfig } from './quota.ts';
import { createAntigravitySignalSource } from './signals.ts';

const border = /^─{8,}/;

/** The hint and a status line, each of which can wrap. Each subagent adds a row that starts with `●`. */
const MAX_FOOTER_ROWS = 4;

/** The tallest dialog, wrapped at 40 columns. */
const DIALOG_ROWS = 16;

/** Detects a dialog: its top border and the border above a prompt in the transcript also enclose a `>` row. */
const dialogPattern = /↑\/↓|How's the CLI experience/;

/** An empty composer is a bare `>` or a mode hint, which a narrow terminal truncates. */
const emptyComposerPattern =
  /^>( (Auto|Accept-edits|Plan) mode: .*(\(shift\+tab to cycle\)|\.\.\.|…)| --dangerously-skip-permissions: auto.*)?$/;

/** Searches from the last row, because agy's cursor position is unknown. */
function findComposer(screen: Screen): Composer | undefined {
  const bottom = screen.lines.findLastIndex((line) => border.test(line));
  const region = findRowsBetweenBorders(screen, bottom - 1, { top: border, bottom: border });
  if (!region || findSignal(screen, 'state=blocked')) return undefined;

  const { top, rows, footer } = region;
  const footerRows = footer.filter((line) => /^\s*[^\s●]/.test(line));
  if (footerRows.length > MAX_FOOTER_ROWS || footerRows.some((line) => /^\s*>/.test(line))) return undefined;
  if (findWords(footer, dialogPattern) || (top >= 0 && !/^\s*[>!]/.test(rows[0] ?? ''))) return undefined;
  if (/┃ ctrl\+k approve/.test(screen.lines[top - 1] ?? '')) return undefined;

  return { rows, footer, isEmpty: rows.length === 1 && emptyComposerPattern.test(rows[0]?.trim() ?? '') };
}

const findWorkingIndicator = (screen: Screen, composer = findComposer(screen)) =>
  findSignal(screen, 'state=working') ?? findWords(composer?.footer ?? [], /esc to cancel|edit queued/i);

export const antigravity: Adapter = {
  label: 'Antigravity',
  command: 'agy',
  downloadSite: 'antigravity.google',
  childVariablePattern: /^ANTIGRAVITY_AGENT$/,
  role: 'argument',
  // Not measured for agy. The value is based on measurements of other CLIs.
  roleTimeoutMs: 3000,
  tools: 'shell',
  // agy is reported to treat Enter 300 ms after a paste as a newline, and to submit after 1500 ms.
  enterDelay: 1500,

  rules: [
    ...createComposerRules({
      findComposer,
      getDialogRows: (screen) => getLastRows(screen, DIALOG_ROWS),
      dialogs: [
        createSignalRule('question'),
        ['survey', 'other', /How's the CLI experience so far\?/],
        [
          'permission',
          'permission',
          /Requesting permission for:|Do you want to proceed\?|Run this command\?|tab Amend/,
        ],
        ['file-permission', 'permission', /Allow (creation of|access to|sandbox bypass for) [\w ]+\?/],
        ['subagent-permission', 'permission', /ctrl\+k approve/],
        ['trust', 'trust', /Do you trust the contents of this project\?|Yes, I trust this folder/],
        ['login', 'login', /Select login method:/],
        ['menu', 'other', /↑\/↓|> \d\. /],
      ],
      working: {
        looksFor: 'the status signal "working", or the hint to cancel or to edit queued messages under the composer',
        match: findWorkingIndicator,
      },
    }),
    {
      name: 'signing-in',
      kind: 'loading',
      looksFor: '"Signing in..." on the last rows',
      match: (screen) => findWords(getLastRows(screen, 2), /Signing in\.\.\./),
    },
    // agy briefly signals `kind=auth` even when signed in. A real login shows a menu, which the `login` rule matches.
    { ...blockedRule, match: (screen) => (findSignal(screen, 'kind=auth') ? undefined : blockedRule.match(screen)) },
  ],

  readQuestion: (screen) =>
    findQuestionText(getLastRows(screen, DIALOG_ROWS).map((row) => (border.test(row) ? '' : row))),

  isSandboxed: (args) => hasOption(args, '--sandbox') && !args.includes('--sandbox=false'),

  findRejectedOption: createOptionValidator({
    [rejectionReasons.exits]: ['-p', '--print'],
    [rejectionReasons.firstPrompt]: ['-i', '--prompt-interactive'],
    [rejectionReasons.resumes]: ['-c', '--continue', '--conversation', '-r', '--resume'],
    [rejectionReasons.otherInterface]: ['--hub'],
  }),

  taskOptions: { model: createOptionSetter('--model'), effort: createOptionSetter('--effort') },

  launch: ({ command, args, env, role, rootDirectory }) => ({
    args: [...args, ...(rootDirectory ? ['--add-dir', rootDirectory] : []), ...(role ? ['-i', role] : [])],
    // Forces the status signal, whatever terminal agy detects.
    env: { AGY_CLI_OSC7501: env.AGY_CLI_OSC7501 ?? 'on' },
    signalConfig: getQuotaConfig({ command, env }),
  }),

  signals: (context) => createAntigravitySignalSource(context, (screen) => findWorkingIndicator(screen) !== undefined),
};
