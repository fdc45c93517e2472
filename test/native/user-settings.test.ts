/** Rounds with real executors whose theme, key map and editing mode are not the defaults. */
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { getRoleRules } from '../../apps/shared/prompts/prompts.ts';
import { startModelStub } from '../../fixtures/model/stub.ts';
import { createDeferredAnswer } from '../../fixtures/model/turn.ts';
import { setUpCodex } from '../support/codex.ts';
import { expectExecutorRole } from '../support/executor-role.ts';
import { setUpClaude, setUpGemini } from '../support/executors.ts';
import { createTestTandem } from '../support/running.ts';

const F12 = '\x1b[24~';

async function startTask(setUpAgent, language = 'en') {
  const model = await startModelStub();
  onTestFinished(() => model.close());
  const tandem = createTestTandem();
  const home = join(tandem.rootDirectory, 'executor-user');
  const agent = setUpAgent({ home, model: model.url, trusted: [tandem.repository] });
  tandem.configure({ language, executor: 'real', agents: { real: agent }, startupSeconds: 120 });
  await tandem.start();

  const { id } = await tandem.createTask();
  await tandem.waitUntilIdle(id);
  const planner = tandem.scripted.getAgent(id, 'planner');
  const waitForScreenKind = (kind) => tandem.waitUntil(id, ({ slots }) => slots.executor.reading?.kind === kind);
  const waitForScreenText = (pattern) => expect.poll(() => tandem.readScreen(id, 'executor')).toMatch(pattern);
  const sendKeys = (text) => tandem.api('slotKeys', { id, slot: 'executor', text });

  /** Dispatches a round and returns its first model request. The round is then cancelled, so no reminder is typed. */
  async function dispatchRound(instruction) {
    await planner.call('dispatch', { instruction });
    const { round } = await tandem.waitUntil(id, (task) => task.round.delivery === 'submitted');
    await planner.call('cancel', { round: round.id, summary: 'Superseded.' });
    const findRequest = () => model.turns.find(({ lastUser }) => lastUser.includes(instruction));
    await expect.poll(findRequest).toBeDefined();
    return findRequest();
  }

  return { tandem, model, id, waitForScreenKind, waitForScreenText, sendKeys, dispatchRound };
}

test.each([
  {
    name: 'Codex, with the effort "ultra" and Enter rebound,',
    submitKey: F12,
    access: 'mcp',
    setUpAgent: (options) => {
      const keymap = { composer: { submit: 'f12' }, editor: { insert_newline: 'enter' } };
      const settings = { model_reasoning_effort: 'ultra', tui: { keymap } };
      return { ...setUpCodex({ ...options, version: '0.183.0', settings }).agent, submitKey: F12 };
    },
  },
  { name: 'Gemini CLI', submitKey: '\r', access: 'shell', setUpAgent: (options) => setUpGemini(options).agent },
])('the real $name gets its role again with the first text after /clear', async ({ setUpAgent, submitKey, access }) => {
  const { tandem, id, model, waitForScreenKind, waitForScreenText, sendKeys, dispatchRound } =
    await startTask(setUpAgent);
  const role = getRoleRules('en', 'executor', access).slice(0, 80);

  // Gemini CLI loads its commands asynchronously, and until then sends `/clear` to the model as a prompt.
  // The completion menu shows that the command is loaded, and the space closes the menu.
  await sendKeys('\x1b[200~/clear\x1b[201~');
  await waitForScreenText(/clear the (screen|terminal)/i);
  await sendKeys(' ');
  await waitForScreenKind('draft');
  // Gemini CLI treats Enter right after a paste as a newline, so the key is repeated until the transcript is gone.
  await expect
    .poll(async () => (await sendKeys(submitKey), tandem.readScreen(id, 'executor')), { interval: 1000 })
    .not.toContain('Understood');
  const requestCount = model.turns.length;

  expect((await dispatchRound('First step.')).lastUser).toContain(role);
  expect(model.turns[requestCount].lastUser).toContain('First step.');
  expect((await dispatchRound('Second step.')).lastUser).not.toContain(role);
});

test('the real Claude Code, in the light theme and Vim mode, takes rounds beside a background shell and asks', async () => {
  const { tandem, model, id, waitForScreenKind, waitForScreenText, sendKeys, dispatchRound } = await startTask(
    (options) => setUpClaude({ ...options, settings: { theme: 'light', editorMode: 'vim' } }).agent,
    'zh-CN',
  );

  const deferred = createDeferredAnswer();
  const startShell = { tool: 'Bash', arguments: { command: 'sleep 600', run_in_background: true } };
  model.script = ({ step }) => (step === 0 ? startShell : deferred.answer);
  expectExecutorRole(await dispatchRound('Start the server.'), 'claude', 'zh-CN');
  await waitForScreenKind('working');
  await sendKeys('\x1b');
  await waitForScreenText(/esc to interrupt/);
  deferred.release({ text: 'Started.' });
  await waitForScreenText(/still running/);

  model.script = () => ({ question: 'Which database?', options: ['Postgres', 'SQLite'] });
  await dispatchRound('Store the sessions.');
  expect(await tandem.waitUntil(id, ({ why }) => why?.code === 'question' && why.detail !== null)).toMatchObject({
    needsUser: true,
    phase: 'blocked',
    why: { detail: expect.stringContaining('Which database?') },
  });
});
