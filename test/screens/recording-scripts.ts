/** The scripts that drive each CLI through its screens. */
import { createDeferredAnswer, type Script } from '../../fixtures/model/turn.ts';
import type { ModelStub } from '../../fixtures/model/stub.ts';
import type { ScreenRecorder } from './screen-recorder.ts';

export type RecordingScript = (recorder: ScreenRecorder, model: ModelStub) => Promise<void>;

export const [ENTER, ESCAPE, BACKSPACE, DOWN, HOME] = ['\r', '\x1b', '\x7f', '\x1b[B', '\x01'];
const UP = '\x1b[A';

/** An answer that quotes the dialogs and hints of every CLI. */
const quotedDialogText = [
  'Trust this folder? Do you trust the files in this folder?',
  'Do you want to proceed? Allow execution of it? Allow once',
  '△ Permission required. Update available!',
  'esc to interrupt (esc to cancel, 3s) enter to confirm',
  'Quoted.',
].join('\n\n');

export const createTextScript =
  (text: string): Script =>
  () => ({ text });

/** Records the screens that every CLI has, starting from its empty prompt. */
async function recordConversation(
  recorder: ScreenRecorder,
  model: ModelStub,
  options: { permission: RegExp; decline: string },
) {
  await recorder.press('half a thought');
  await recorder.capture('draft', 'draft', /half a thought/);
  await recorder.press(HOME);
  await recorder.capture('draft with the cursor at its start', 'draft');

  const deferred = createDeferredAnswer();
  model.script = () => deferred.answer;
  await recorder.press(ENTER, '', '');
  await recorder.capture('working', 'working');
  await recorder.press('Z');
  await recorder.capture('draft during a turn', 'draft', /Z/);
  await recorder.press(BACKSPACE);
  deferred.release({ text: 'First answer.' });
  await recorder.capture('after a turn', 'idle', /First answer/);

  const drafts = {
    'draft of two lines': 'one line\nand another\n',
    'folded paste': 'a line of a long brief\n'.repeat(80),
    'tall draft': `${'many words '.repeat(70)}\n`,
  };
  for (const [index, [name, text]] of Object.entries(drafts).entries()) {
    model.script = createTextScript(`Answer ${index}.`);
    await recorder.paste(text);
    await recorder.capture(name, 'draft');
    await recorder.press(ENTER);
    await recorder.waitForText(new RegExp(`Answer ${index}`));
  }

  model.script = createTextScript(quotedDialogText);
  await recorder.submit('Quote the dialogs.\n');
  await recorder.capture('words of dialogs in the transcript', 'idle', /Quoted\./);

  model.script = ({ step }) => (step === 0 ? { shell: 'touch made.txt', escalate: true } : { text: 'Declined.' });
  await recorder.submit('Run the command.\n');
  await recorder.capture('permission', 'dialog:permission', options.permission);
  await recorder.press(options.decline, '', '');
  await recorder.capture('after a declined command', 'idle');
}

async function recordShellMode(recorder: ScreenRecorder, exitKey: string) {
  await recorder.press('!');
  await recorder.capture('shell mode', 'draft');
  await recorder.press(exitKey);
}

async function recordMenu(
  recorder: ScreenRecorder,
  command: string,
  expectedState: 'dialog:picker' | 'dialog:login',
  pattern: RegExp,
) {
  await recorder.press('/', command, ENTER);
  await recorder.capture(`/${command}`, expectedState, pattern);
  await recorder.press(ESCAPE);
}

export const recordCodex: RecordingScript = async (recorder, model) => {
  await recorder.capture('trust', 'dialog:trust', /Trust and continue/);
  await recorder.press(ENTER, '', '');
  await recorder.capture('first prompt', 'idle', /Ask Codex/);
  await recordConversation(recorder, model, { permission: /Yes, proceed/, decline: ESCAPE });
  await recordShellMode(recorder, BACKSPACE);
  await recordMenu(recorder, 'model', 'dialog:picker', /Select Model/i);
  await recordMenu(recorder, 'rename', 'dialog:picker', /name/i);
};

export const recordCodexLogin: RecordingScript = (recorder) =>
  recorder.capture('login', 'dialog:login', /Sign in with ChatGPT/);

export const recordClaude: RecordingScript = async (recorder, model) => {
  await recorder.capture('trust', 'dialog:trust', /Yes, I trust/);
  await recorder.press(DOWN, ENTER);
  await recorder.capture('first prompt', 'idle', /mode on/);
  await recordConversation(recorder, model, { permission: /1\. Yes/, decline: ESCAPE });
  await recordShellMode(recorder, BACKSPACE);
  await recordMenu(recorder, 'model', 'dialog:picker', /1\. Default/);
  await recordMenu(recorder, 'login', 'dialog:login', /subscription/);
  await recordMenu(recorder, 'config', 'dialog:picker', /Search settings/);
};

export const recordClaudeApiKey: RecordingScript = async (recorder) => {
  await recorder.capture('API key', 'dialog:login', /use this API key/);
  await recorder.press(UP, ENTER);
  await recorder.capture('first prompt with a placeholder', 'idle', /Try "/);
};

export const recordGemini: RecordingScript = async (recorder, model) => {
  await recorder.capture('trust', 'dialog:trust', /Don't trust/);
  await recorder.press(ENTER);
  await recorder.capture('first prompt', 'idle', /Type your message/);
  await recordConversation(recorder, model, { permission: /1\. Allow once/, decline: ESCAPE });
  await recordShellMode(recorder, ESCAPE);
  await recordMenu(recorder, 'model', 'dialog:picker', /Manual/);
  await recordMenu(recorder, 'settings', 'dialog:picker', /Apply To|Vim Mode/);
};

export const recordGeminiLogin: RecordingScript = (recorder) => recorder.capture('login', 'dialog:login', /Vertex AI/);

/** Without colours, Gemini CLI draws its composer with other characters. */
export const recordGeminiWithoutColors: RecordingScript = async (recorder) => {
  await recorder.capture('first prompt without colours', 'idle', /Type your message/);
  await recorder.press('half a thought');
  await recorder.capture('draft without colours', 'draft', /half a thought/);
};

export const recordOpencode: RecordingScript = async (recorder, model) => {
  await recorder.capture('first prompt', 'idle', /Ask anything/);
  await recordConversation(recorder, model, { permission: /Reject/, decline: ESCAPE });
  await recordShellMode(recorder, ESCAPE);
  await recordMenu(recorder, 'models', 'dialog:picker', /Select model/);
  await recordMenu(recorder, 'help', 'dialog:picker', /available actions/);
  await recordMenu(recorder, 'connect', 'dialog:login', /Connect a provider/);
};

/** The scripted agy's dialogs, in the order in which `recordAgy` reaches them, with a pattern that each matches. */
export const agyDialogs = [
  ['login', 'dialog:login', /Google OAuth/],
  ['picker', 'dialog:other', /colour scheme/],
  ['trust', 'dialog:trust', /No, exit/],
  ['update', 'dialog:other', /Update now/],
  ['permission', 'dialog:permission', /want to proceed/],
  ['filePermission', 'dialog:permission', /creation of this file/],
  ['sandboxPermission', 'dialog:permission', /sandbox bypass/],
  ['survey', 'dialog:other', /experience so far/],
  ['unknown', 'unknown', /Something new/],
] as const;

export const recordAgy: RecordingScript = async (recorder) => {
  for (const [name, expectedState, pattern] of agyDialogs) {
    await recorder.capture(name, expectedState, pattern);
    await recorder.press(ENTER);
  }
  await recorder.capture('first prompt', 'idle', /for shortcuts/);
  await recorder.press('half a thought');
  await recorder.capture('draft', 'draft', /half a thought/);
  await recorder.press(ENTER);
  await recorder.capture('working', 'working', /esc to cancel/);
  await recorder.paste('a line of a long brief\n'.repeat(80));
  await recorder.capture('folded paste during a turn', 'draft', /Pasted text/);
  await recorder.press(ENTER);
  await recorder.submit(`${quotedDialogText} Requesting permission for: Signing in... esc to cancel`);
  await recorder.press(ESCAPE);
  await recorder.capture('words of dialogs in the transcript', 'idle', /for shortcuts/);
  await recorder.paste('line\n'.repeat(60));
  await recorder.capture('tall draft', 'draft');
};

export const recordAgySigningIn: RecordingScript = (recorder) =>
  recorder.capture('signing in', 'loading', /Signing in/);
