import type { Dialog, View } from './agent.ts';
import {
  bold,
  cyan,
  dim,
  renderField,
  renderHorizontalRule,
  getTerminalSize,
  renderTranscript,
  withField,
  wrapText,
  type Frame,
} from './drawing.ts';
import { behaviour } from './launch.ts';
import type { ScreenName } from './script.ts';

const hint = 'enter continue · esc back';

const permission = {
  text: 'Would you like to run the following command?\n\n$ npm test',
  choices: ['Yes, proceed (y)', 'No, and tell Codex what to do differently (esc)'],
  hint: 'Press enter to confirm or esc to cancel',
};

export const dialogs: Record<ScreenName | 'locked' | 'archived', Omit<Dialog, 'name'>> = {
  loading: { text: 'loading', choices: [] },
  login: { text: 'Welcome to Codex', choices: ['Sign in with ChatGPT', 'Quit'], hint: 'Press enter to continue' },
  trust: {
    text: 'Trust this folder? The real Codex asks this once for each project, and Tandem leaves the answer to you.',
    choices: ['Trust and continue', 'Quit'],
    hint: 'enter continue · esc quit',
  },
  update: { text: 'Update available!', choices: ['Update now', 'Skip', 'Skip until next version'], hint },
  permission,
  filePermission: { ...permission, text: 'Would you like to make the following edits?' },
  sandboxPermission: permission,
  survey: permission,
  picker: { text: 'Select Model and Effort', choices: ['Scripted', 'Also scripted'], hint: 'enter select · esc back' },
  unknown: { text: 'Something new is on this screen.', choices: ['Go on'] },
  locked: { text: 'This conversation is open in another app', choices: [], hint: 'r retry   f fork   ^c/q exit' },
  archived: { text: 'This conversation is archived', choices: ['Unarchive and resume', 'Quit'], hint },
};

function renderDialog({ name, text, choices, hint: keys, selected }: NonNullable<View['dialog']>): string[] {
  if (name === 'unknown') return wrapText(text);

  const menu = choices.flatMap((choice, index) => {
    const label = `${index + 1}. ${choice}`;
    return index === selected ? wrapText(label, '› ').map(cyan) : wrapText(label);
  });
  return [...wrapText(text).map(bold), '', ...menu, '', ...wrapText(keys ?? '').map(dim)];
}

function getStatusSignal({ dialog, working }: View): string {
  if (dialog?.name === 'trust') return 'state=blocked:app=codex:kind=permission:id=startup/trust';
  if (dialog?.hint === permission.hint) return 'state=blocked:app=codex:kind=permission';
  return `state=${working ? 'working' : 'idle'}:app=codex`;
}

/** Pads the transcript, since Codex keeps its composer at the bottom. */
const padRows = (rows: string[], rowsBelow: number): string[] => [
  ...rows,
  ...Array<string>(Math.max(0, getTerminalSize().rows - rows.length - rowsBelow)).fill(''),
];

function renderBody({ transcript, draft, working, dialog }: View, placeholder: string): Frame {
  const above = [
    '',
    `  ${dim('>_')} ${bold('Scripted Codex')}`,
    ...wrapText('A stand-in that follows a script. It has no model.', '     ').map(dim),
    '',
    ...renderTranscript(transcript, { user: '› ', agent: '• ', tool: '  └ ' }),
  ];

  if (dialog && dialog.name !== 'loading') {
    const rows = renderDialog(dialog);
    return { rows: [...padRows(above, rows.length), ...rows] };
  }
  if (behaviour.unknownPrompt) return withField(above, wrapText(draft, 'Your turn: '), []);

  const top = [...(working ? [`${cyan('•')} Working ${dim('(esc to interrupt)')}`, ''] : []), renderHorizontalRule()];
  const field = draft ? renderField(draft, '› ') : [`› ${dim(placeholder)}`];
  const below = [renderHorizontalRule(), dim(dialog ? '  loading' : '  scripted · ? for shortcuts')];

  const frame = withField([...padRows(above, top.length + field.length + below.length), ...top], field, below);
  return draft || !frame.cursor ? frame : { ...frame, cursor: { ...frame.cursor, column: 2 } };
}

export function renderCodexFrame(view: View, thread: { id: string; kind?: string } | undefined): Frame {
  const runState = view.dialog?.name === 'loading' ? 'Starting' : view.working ? 'Working' : 'Ready';
  const title = thread ? `${thread.id.slice(0, 29)}... | ${runState}` : runState;
  const placeholder = thread?.kind === 'sideChat' ? 'Ask a follow-up question' : 'Ask Codex to do anything';
  const hideTitle = behaviour.noTitle && runState !== 'Starting';

  return { ...renderBody(view, placeholder), title: hideTitle ? 'codex' : title, status: getStatusSignal(view) };
}
