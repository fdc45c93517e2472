/**
 * A fake Antigravity CLI, based on descriptions of its screens. With `--plain`, only the generic adapter can classify
 * its screens.
 */
import { execFile } from 'node:child_process';
import { parseArgs } from 'node:util';
import { ScriptedAgent, type Dialog, type View } from './agent.ts';
import {
  bold,
  cyan,
  dim,
  renderField,
  renderHorizontalRule,
  renderTranscript,
  withField,
  wrapText,
  type Frame,
} from './drawing.ts';
import { behaviour } from './launch.ts';
import { initializeProcess, exitWithError } from './process.ts';
import type { ScreenName, ToolResult } from './script.ts';

const { values: options } = parseArgs({
  strict: false,
  options: { 'prompt-interactive': { type: 'string', short: 'i' }, plain: { type: 'boolean' } },
});

const navigate = '↑/↓ Navigate · enter Confirm';

const permission = {
  text: 'Requesting permission for:\n  npm test\n\nDo you want to proceed?',
  choices: ['Yes', 'Yes, and always allow this command', 'No'],
  hint: '↑/↓ Navigate · tab Amend\nesc to cancel',
};

const dialogs: Record<ScreenName, Omit<Dialog, 'name'>> = {
  loading: { text: 'Welcome to the Antigravity CLI. You are currently not signed in.\n\nSigning in...', choices: [] },
  login: { text: 'Select login method:', choices: ['Google OAuth', 'Use a Google Cloud project'], hint: navigate },
  trust: {
    text: 'Do you trust the contents of this project?',
    choices: ['Yes, I trust this folder', 'No, exit'],
    hint: navigate,
  },
  update: { text: 'A new version is available.', choices: ['Update now', 'Later'], hint: navigate },
  permission,
  filePermission: { ...permission, text: 'Allow creation of this file?' },
  sandboxPermission: { ...permission, text: 'Allow sandbox bypass for command execution?' },
  survey: { text: "How's the CLI experience so far?", choices: ['Good', 'Fine', 'Skip'], hint: '? for shortcuts' },
  picker: { text: 'Choose a colour scheme:', choices: ['Dark', 'Light'], hint: navigate },
  unknown: { text: 'Something new is on this screen.', choices: ['Go on'] },
};

/** These arguments go on stdin, as an agent would pass long text. */
const longArguments = ['summary', 'instruction'];

function renderDialog({ name, text, choices, hint, selected }: NonNullable<View['dialog']>): string[] {
  if (name === 'unknown') return wrapText(text);
  if (options.plain) return wrapText(choices.length > 0 ? `${text} [y/n]` : text);

  const menu = choices.flatMap((choice, index) => {
    const label = name === 'trust' ? choice : `${index + 1}. ${choice}`;
    return index === selected ? wrapText(label, '> ').map(cyan) : wrapText(label);
  });
  return [...wrapText(text), '', ...menu, ...(hint ? ['', ...wrapText(hint).map(dim)] : [])];
}

class ScriptedAgy extends ScriptedAgent {
  protected renderFrame({ transcript, draft, working, dialog }: View): Frame {
    const above = [
      '',
      `  ${bold(options.plain ? 'Scripted agent' : 'Scripted Antigravity')}`,
      ...wrapText('A stand-in that follows a script. It has no model.').map(dim),
      '',
      ...renderTranscript(transcript, { user: '> ', agent: '● ', tool: '  ⎿ ' }),
    ];

    if (dialog) return { rows: [...above, ...renderDialog(dialog)] };
    if (behaviour.unknownPrompt) return withField(above, wrapText(draft, 'Your turn: '), []);
    if (options.plain) {
      const line = renderField(draft.replaceAll('\n', '⏎'), 'agent> ', 1);
      return withField(working ? [...above, 'thinking...'] : above, line, []);
    }

    const spinner = working ? [cyan('⣾ Generating...')] : [];
    const footer = dim(working ? '  esc to cancel' : '  ? for shortcuts');
    return withField([...above, ...spinner, renderHorizontalRule()], renderField(draft, '> '), [
      renderHorizontalRule(),
      footer,
    ]);
  }

  protected getDialog(name: ScreenName): Dialog {
    return { name, ...dialogs[name] };
  }

  protected getPasteLabel(text: string): string {
    return `[Pasted text #1 +${text.split('\n').length - 1} lines]`;
  }

  protected callTool(tool: string, input: Record<string, unknown>): Promise<ToolResult> {
    const entries = Object.entries(input).map(([name, value]) => ({ name, value: String(value) }));
    const long = entries.find(({ name }) => longArguments.includes(name));
    const args = entries.flatMap((entry) => (entry === long ? [] : [`--${entry.name}`, entry.value]));

    return new Promise((resolve) => {
      const helper = execFile('workspace-message', [tool, ...args], (error, stdout, stderr) =>
        resolve({ refused: error !== null, text: `${stdout}${stderr}`.trim() || (error?.message ?? '') }),
      );
      // The helper may exit with an error before it has read stdin.
      helper.stdin?.on('error', () => {}).end(long?.value);
    });
  }
}

if (options.version) exitWithError('scripted-agy 1.5.19', 0);

const role = options['prompt-interactive'];
initializeProcess(undefined);
await new ScriptedAgy().start(typeof role === 'string' ? role : undefined);
