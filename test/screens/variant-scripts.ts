/** The scripts for the screens that depend on a CLI's settings, and for the dialogs that a model response opens. */
import type { ModelStub } from '../../fixtures/model/stub.ts';
import { createDeferredAnswer } from '../../fixtures/model/turn.ts';
import { BACKSPACE, createTextScript, DOWN, ENTER, ESCAPE, HOME, type RecordingScript } from './recording-scripts.ts';
import type { ScreenRecorder } from './screen-recorder.ts';

const CONTROL_Y = '\x19';
const [END, CLEAR_LINE, WHEEL_UP, F12] = ['\x05', '\x15', '\x1b[<64;10;5M', '\x1b[24~'];
const HOUR_MS = 3_600_000;

/** It wraps in a narrow terminal, and quotes a permission dialog. */
const question = 'Do you want to keep the sessions in a database that survives a restart?';

const codexReadyTitle = /\.\.\. \| Ready$/;

const longAnswer = Array.from({ length: 40 }, (_, index) => `Row ${index}.`).join('\n\n');

/** Submits a prompt whose turn runs until the returned function is called. */
async function startTurn(recorder: ScreenRecorder, model: ModelStub, submitKey = ENTER) {
  const deferred = createDeferredAnswer();
  model.script = () => deferred.answer;
  await recorder.paste('Begin.');
  await recorder.press(submitKey, '', '');
  return async () => {
    deferred.release({ text: 'Turn complete.' });
    await recorder.waitForText(/Turn complete/);
  };
}

async function recordQuestion(recorder: ScreenRecorder, model: ModelStub, label: string) {
  model.script = ({ step }) => (step === 0 ? { question, options: ['Postgres', 'SQLite'] } : { text: 'Noted.' });
  await recorder.submit('Ask me.');
  await recorder.capture(`${label}: question`, 'dialog:question', /SQLite/, { question });
}

const failWithUsageLimit = () => ({ error: 'usageLimit' as const, resetsAt: Date.now() + HOUR_MS });

/** Records the empty prompt, and a draft with the cursor where a placeholder would start. */
const createPromptScript =
  (label: string, placeholder: RegExp): RecordingScript =>
  async (recorder) => {
    await recorder.capture(`${label}: first prompt`, 'idle', placeholder);
    await recorder.press('half a thought', HOME);
    await recorder.capture(`${label}: draft with the cursor at its start`, 'draft', /half a thought/);
    await recorder.press(END, CLEAR_LINE);
  };

/** The second turn is the first that gets a suggestion. */
export const createClaudeThemeScript =
  (label: string, { hasSuggestions = true } = {}): RecordingScript =>
  async (recorder, model) => {
    await createPromptScript(label, hasSuggestions ? /Try "/ : /mode on/)(recorder, model);
    for (const text of ['First answer', 'Second answer']) {
      model.script = createTextScript(text);
      await recorder.submit('Answer.');
      await recorder.waitForText(new RegExp(text));
    }
    await recorder.capture(`${label}: after a turn`, 'idle', hasSuggestions ? /run the tests/ : /./);
    await recorder.press('/model', ' ', HOME);
    await recorder.capture(`${label}: highlighted draft with the cursor at its start`, 'draft', /❯ \/model/);
  };

export const recordClaudeVim: RecordingScript = async (recorder, model) => {
  await recorder.waitForText(/INSERT/);
  const endTurn = await startTurn(recorder, model);
  await recorder.capture('insert mode during a turn', 'working', /INSERT/, { consumesEscape: true });
  await recorder.press(ESCAPE);
  await recorder.capture('normal mode during a turn', 'working', /./, { consumesEscape: false });
  await endTurn();
  await recorder.capture('normal mode', 'idle');
  await recorder.press('i');

  model.script = ({ step }) =>
    step === 0 ? { tool: 'Bash', arguments: { command: 'sleep 600', run_in_background: true } } : { text: 'Started.' };
  await recorder.submit('Start a server.');
  await recorder.capture('background shell after a turn', 'idle', /Started\./);

  const deferred = createDeferredAnswer();
  model.script = () => deferred.answer;
  await recorder.submit('Go on.');
  await recorder.capture('background shell during a turn', 'working');
  deferred.release({ text: 'Went on.' });
  await recorder.waitForText(/Went on/);

  await recordQuestion(recorder, model, 'Vim');
  await recorder.press(DOWN, DOWN);
  await recorder.capture("question with the user's own answer", 'dialog:question', /./, { question });
};

export const recordClaudeKeyMapAndLimit: RecordingScript = async (recorder, model) => {
  await recorder.waitForText(/Try "/);
  const endTurn = await startTurn(recorder, model, CONTROL_Y);
  await recorder.capture('turn with a rebound interrupt key', 'working', /./, { consumesEscape: true });
  await endTurn();

  model.script = failWithUsageLimit;
  await recorder.press('Go on.', CONTROL_Y);
  await recorder.capture('usage limit', 'idle', /limit reached/);
  await recorder.press('/rate-limit-options', CONTROL_Y);
  await recorder.capture('limit menu', 'dialog:limit', /Stop and wait/);
};

export const recordCodexModes: RecordingScript = async (recorder, model) => {
  await createPromptScript('ultra', codexReadyTitle)(recorder, model);
  model.script = createTextScript(longAnswer);
  await recorder.submit('Answer at length.');
  await recorder.waitForText(/Row 39/);
  await recorder.press(WHEEL_UP);
  await recorder.capture('scrolled back', 'idle', /ottom/);
  await recorder.press('Z');
  await recorder.capture('draft while scrolled back', 'draft', /Z/);
  await recorder.press(BACKSPACE);

  const endTurn = await startTurn(recorder, model);
  await recorder.capture('ultra: turn', 'working', /./, { consumesEscape: false });
  await recorder.press(WHEEL_UP);
  await recorder.capture('scrolled back during a turn', 'working', /ottom/, { consumesEscape: true });
  await recorder.press(ESCAPE);
  await endTurn();

  await recorder.press('/vim', ENTER);
  await recorder.capture('normal mode', 'idle', /Vim mode enabled/);
  await recorder.press('i');
  await startTurn(recorder, model);
  await recorder.capture('insert mode during a turn', 'working', /./, { consumesEscape: true });
};

export const recordCodexQuestion: RecordingScript = async (recorder, model) => {
  await createPromptScript('no colours', codexReadyTitle)(recorder, model);
  await recorder.press('/plan', ENTER);
  await recordQuestion(recorder, model, 'no colours');
  await recorder.press('\t');
  await recorder.capture('question with notes', 'dialog:question', /Add notes/, { question });
};

export const recordCodexKeyMapAndLimit: RecordingScript = async (recorder, model) => {
  await recorder.waitForText(codexReadyTitle);
  model.script = () => ({ text: 'Nearly out.', quota: { usedPercent: 93, resetsAt: Date.now() + HOUR_MS } });
  await recorder.press('Answer.', F12);
  await recorder.capture('limit menu with rebound keys', 'dialog:limit', /Keep current/);
};

export const recordGeminiVim: RecordingScript = async (recorder, model) => {
  await recorder.capture('insert mode', 'idle', /for NORMAL/);
  const endTurn = await startTurn(recorder, model);
  await recorder.capture('insert mode during a turn', 'working', /cancel/, { consumesEscape: true });
  await recorder.press(ESCAPE);
  await recorder.capture('normal mode during a turn', 'working', /for INSERT/, { consumesEscape: false });
  await endTurn();
  await recorder.capture('normal mode', 'idle', /for INSERT/);

  await recordQuestion(recorder, model, 'Vim');
  await recorder.press(ENTER);
  await recorder.waitForText(/Noted/);
  model.script = failWithUsageLimit;
  await recorder.submit('Go on.');
  await recorder.capture('limit menu', 'dialog:limit', /Keep trying/);
};

export const recordGeminiAlternateBuffer: RecordingScript = async (recorder, model) => {
  await recorder.waitForText(/Type your message/);
  model.script = createTextScript(longAnswer);
  await recorder.submit('Answer at length.');
  await recorder.capture('alternate buffer: after a turn', 'idle', /Row 39/);
  await recordQuestion(recorder, model, 'alternate buffer');
};

export const createOpencodeThemeScript =
  (label: string): RecordingScript =>
  async (recorder, model) => {
    await createPromptScript(label, /Ask anything/)(recorder, model);
    const endTurn = await startTurn(recorder, model);
    await recorder.capture(`${label}: turn`, 'working', / esc /, { consumesEscape: true });
    await recorder.press(ESCAPE);
    await recorder.capture(`${label}: turn after one Escape`, 'working', /again/, { consumesEscape: false });
    await endTurn();
    await recorder.capture(`${label}: after a turn`, 'idle');

    await recordQuestion(recorder, model, label);
    await recorder.press('3');
    await recorder.capture(`${label}: question with the user's own answer`, 'dialog:question', /./, { question });
  };
