import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { AppError } from '#protocol/errors';
import type { Screen } from '#protocol/screen';
import type { Adapter } from '../adapter.ts';
import { createComposerRules, findQuestionText, findWords, getCursorLine, type Composer } from '../screen-layout.ts';
import { rejectionReasons, createOptionSetter, createOptionValidator } from '../options.ts';
import { configureServer } from './server-options.ts';
import { createOpencodeSignalSource } from './signals.ts';

/** Columns between the composer's left bar and its text. */
const TEXT_INDENT = 3;

/** The side panel, which a terminal of more than `MAX_COLUMNS_WITHOUT_PANEL` has to the right of the transcript. */
const PANEL_COLUMNS = 42;
const MAX_COLUMNS_WITHOUT_PANEL = 120;

const removeSidePanel = ({ lines, columns }: Screen): string[] =>
  columns > MAX_COLUMNS_WITHOUT_PANEL ? lines.map((line) => line.slice(0, columns - PANEL_COLUMNS)) : lines;

/**
 * The composer is a bar beside a blank row, the text, another blank row and the agent's name. A dialog's bar ends in a
 * blank row instead. The bottom edge, `╹▀▀`, is absent in a theme with a transparent background.
 */
function findComposer(screen: Screen): Composer | undefined {
  const { lines, cursor } = screen;
  const barColumn = /^ *(?=┃)/.exec(getCursorLine(screen))?.[0].length;
  // Dialogs overlay the composer, and either move or hide the cursor.
  if (barColumn === undefined || !cursor.visible) return undefined;

  const bottom = lines.findIndex((line, row) => row > cursor.row && line[barColumn] !== '┃');
  if (bottom < 0) return undefined;

  const edge = /^ *╹▀+/.exec(lines[bottom] ?? '')?.[0];
  const composerLines = edge ? lines.map((line) => line.slice(0, edge.length)) : removeSidePanel(screen);
  const top = composerLines.findLastIndex((line, row) => row < cursor.row && line[barColumn] !== '┃');
  const rows = composerLines.slice(top + 1, bottom).map((line) => line.slice(barColumn + 1).trim());
  if (!edge && rows.at(-1) === '') return undefined;
  const [first = '', ...rest] = rows.slice(1, rows.lastIndexOf(''));

  const isAtStart = cursor.row === top + 2 && cursor.column === barColumn + TEXT_INDENT;
  const isBlank = first.startsWith('Ask anything… "') || (first === '' && rest.length === 0);
  const isShellMode = rows.at(-1) === 'Shell';
  return { rows, footer: composerLines.slice(bottom + 1), isEmpty: isAtStart && isBlank && !isShellMode };
}

const UserConfig = z.looseObject({
  mcp: z.record(z.string(), z.unknown()).optional(),
  instructions: z.array(z.string()).default([]),
});

/** Parses the user's `OPENCODE_CONFIG_CONTENT`, into which Tandem merges its settings. */
function parseUserConfig(configText: string | undefined): z.infer<typeof UserConfig> {
  try {
    return UserConfig.parse(JSON.parse(configText || '{}'));
  } catch {
    throw new AppError(
      'CONFIG_INVALID',
      'OPENCODE_CONFIG_CONTENT must be a plain JSON object, without comments, for Tandem to add its tools to it.',
    );
  }
}

export const opencode: Adapter = {
  label: 'opencode',
  command: 'opencode',
  installCommand: 'npm install -g opencode-ai',
  childVariablePattern: /^(OPENCODE|OPENCODE_PID)$/,
  role: 'systemPrompt',
  tools: 'mcp',
  enterDelay: 0,

  rules: createComposerRules({
    findComposer,
    getDialogRows: ({ lines }) => lines,
    dialogs: [
      ['permission', 'permission', /Allow once Allow always|△ (Always allow|Reject permission)/],
      ['question', 'question', /\d\. (\[.\] )?Type your own answer|esc dismiss/],
      ['login', 'login', /Connect a provider esc/],
      ['picker', 'picker', / esc(\/enter)? |enter (confirm|submit)/],
    ],
    working: {
      looksFor: 'the progress bar or "esc interrupt" under the composer',
      match: (_, { footer }) => footer.find((line) => /[⬝■]{4}|\[⋯\]|esc (again to )?interrupt/.test(line)),
    },
  }),

  readQuestion: (screen) => findQuestionText(removeSidePanel(screen)),

  // The first Escape only changes the hint "esc interrupt" to "esc again to interrupt".
  consumesEscape: (screen) => findWords(findComposer(screen)?.footer ?? [], /^(?!.*again).* esc /) !== undefined,

  isSandboxed: () => false,

  findRejectedOption: createOptionValidator({
    [rejectionReasons.resumes]: ['-c', '--continue', '-s', '--session'],
    [rejectionReasons.otherInterface]: ['--mini'],
  }),

  taskOptions: { model: createOptionSetter('--model', '-m') },

  // No permission is added: opencode prompts for none by default, and Tandem's would override the user's.
  async launch({ args, env, role = '', helper, sessionDirectory }) {
    const userConfig = parseUserConfig(env.OPENCODE_CONFIG_CONTENT);
    const roleFile = join(sessionDirectory, 'role.md');
    await writeFile(roleFile, role);

    const tandem = { type: 'local', command: [helper.command, ...helper.args, 'mcp'] };
    const config = {
      ...userConfig,
      mcp: { ...userConfig.mcp, tandem },
      instructions: [...userConfig.instructions, roleFile],
    };
    const command = await configureServer({ args, env });
    return { ...command, env: { ...command.env, OPENCODE_CONFIG_CONTENT: JSON.stringify(config) } };
  },

  signals: createOpencodeSignalSource,
};
