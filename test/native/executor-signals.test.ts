import { stringify } from 'smol-toml';
import { expect, onTestFinished, test } from 'vitest';
import { startModelStub } from '../../fixtures/model/stub.ts';
import { createDeferredAnswer, type ModelResponse } from '../../fixtures/model/turn.ts';
import { expectExecutorRole } from '../support/executor-role.ts';
import { setUpGemini, setUpOpencode } from '../support/executors.ts';
import { createTestTandem } from '../support/running.ts';
import { writeFiles } from '../support/temp-directory.ts';

const HOUR_MS = 3_600_000;

const executors = [
  {
    name: 'gemini',
    setUp: (options) => {
      const rule = { toolName: 'run_shell_command', decision: 'allow', priority: 100, allowRedirection: true };
      writeFiles(options.home, { '.gemini/policies/own.toml': stringify({ rule: [rule] }) });
      return setUpGemini(options);
    },
    clearCommand: '/clear',
    // The API gives no reset time for a daily quota.
    expectedLimit: { phase: 'blocked', text: 'Usage limit reached for gemini-2.5-flash.' },
  },
  {
    name: 'opencode',
    setUp: (options) => {
      const cli = setUpOpencode({ ...options, settings: { permission: {} } });
      // The stub, as the proxy, would not serve the requests of opencode's interface to its own server.
      cli.agent.env.NO_PROXY = '';
      return cli;
    },
    clearCommand: '/new',
    expectedLimit: { phase: 'limited', text: 'The usage limit has been reached.' },
  },
];

test.each(executors)(
  'the real $name reports exact usage across a server restart and a new chat, and its failed turns',
  async ({ name, setUp, clearCommand, expectedLimit }) => {
    const responsesByPrompt = new Map<string, (ModelResponse | Promise<ModelResponse>)[]>();
    const model = await startModelStub(({ lastUser, step }) => {
      const responses = [...responsesByPrompt].findLast(([text]) => lastUser.includes(text))?.[1];
      return responses?.[step] ?? { text: 'Understood.' };
    });
    onTestFinished(() => model.close());
    const tandem = createTestTandem();
    const cli = setUp({ home: tandem.homeDirectory, model: model.url, trusted: [tandem.repository] });
    tandem.configure({ language: 'zh-CN', executor: name, agents: { [name]: cli.agent }, startupSeconds: 120 });
    await tandem.start();
    const { id } = await tandem.createReadyTask();
    const planner = tandem.scripted.getAgent(id, 'planner');

    const waitForRequest = (text: string, step = 0) =>
      expect.poll(() => model.turns.some((turn) => turn.lastUser.includes(text) && turn.step === step)).toBe(true);
    const waitForScreen = (kind: string) => tandem.waitUntil(id, ({ slots }) => slots.executor?.reading?.kind === kind);
    const sendKeys = (text: string) => tandem.api('slotKeys', { id, slot: 'executor', text });
    const createReport = (round: string) => ({
      shell: `echo Done. | workspace-message report --round ${round} --status done`,
    });

    async function expectExactTotals() {
      await tandem.waitUntilIdle(id);
      await expect.poll(async () => (await tandem.getTask(id)).usage?.executor).toEqual(model.getUsageTotals());
    }

    responsesByPrompt.set('First instruction', [{ shell: 'true' }, createReport('round-1')]);
    await planner.call('dispatch', { instruction: 'First instruction' });
    await waitForRequest('First instruction', 2);
    const firstRequest = model.turns.find(({ lastUser }) => lastUser.includes('First instruction'));
    expectExecutorRole(firstRequest, name, 'zh-CN');
    await expectExactTotals();
    expect((await tandem.api('roundList', { id })).items[0].usage).toEqual({
      planner: null,
      executor: model.getUsageTotals(({ lastUser }) => lastUser.includes('First instruction')),
    });
    await planner.call('review', { round: 'round-1', verdict: 'approved' });

    // More requests than one page of opencode's messages holds, all while no server runs.
    const deferred = createDeferredAnswer();
    const commands = Array.from({ length: 4 }, (_, index) => ({ shell: `echo ${index}` }));
    responsesByPrompt.set('Second instruction', [deferred.answer, ...commands, createReport('round-2')]);
    await planner.call('dispatch', { instruction: 'Second instruction' });
    await waitForRequest('Second instruction');
    await tandem.waitUntil(id, ({ round }) => round?.delivery === 'submitted');
    await tandem.kill();
    deferred.release({ shell: 'true' });
    await waitForRequest('Second instruction', 6);
    await tandem.start();
    await tandem.waitUntil(id, 'DONE');
    await expectExactTotals();
    await planner.call('review', { round: 'round-2', verdict: 'approved' });

    // Gemini CLI treats an Enter that directly follows other input as a newline, so the key is repeated.
    await sendKeys(clearCommand);
    await expect.poll(() => tandem.readScreen(id, 'executor')).toMatch(/(Clear the screen and start a n|N)ew session/);
    await expect
      .poll(async () => (await sendKeys('\r')) && tandem.readScreen(id, 'executor'), { interval: 500 })
      .not.toContain('Understood');
    await waitForScreen('idle');

    responsesByPrompt.set('Third instruction', [{ shell: 'true' }, { error: 'auth' }]);
    await planner.call('dispatch', { instruction: 'Third instruction' });
    await waitForRequest('Third instruction', 1);
    const blockedTask = await tandem.waitUntil(id, ({ phase }) => phase === 'blocked');
    expect(blockedTask.why).toMatchObject({
      slot: 'executor',
      detail: expect.stringContaining('The access token is invalid.'),
    });
    expect(blockedTask.why.reason).toMatch(/sign/i);
    await expectExactTotals();
    expect(await tandem.runCliJson('usage')).toMatchObject({
      agents: [{ agent: name, usage: model.getUsageTotals() }],
      tasks: [{ id, usage: model.getUsageTotals() }],
    });

    const resetsAt = Date.now() + HOUR_MS;
    model.script = () => ({ error: 'usageLimit', resetsAt });
    await tandem.api('workspaceTaskRetry', { id });
    await expect
      .poll(async () => (await tandem.getTimeline(id)).findLast(({ type }) => type === 'limitReached')?.text)
      .toBe(expectedLimit.text);
    const { phase, limit } = await tandem.getTask(id);
    expect(phase).toBe(expectedLimit.phase);
    // `Retry-After` has whole seconds.
    if (phase === 'limited') expect(limit).toEqual({ slot: 'executor', resetsAt: expect.closeTo(resetsAt, -4) });
  },
  240_000,
);
