import { existsSync, globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startModelStub } from '../../fixtures/model/stub.ts';
import { createDeferredAnswer } from '../../fixtures/model/turn.ts';
import { codexVersions, setUpCodex } from '../support/codex.ts';
import { setUpClaude } from '../support/executors.ts';
import { createTestTandem } from '../support/running.ts';
import { writeFiles } from '../support/temp-directory.ts';
import { listSessionEvents } from '../support/session-events.ts';

/** The APIs report whole seconds. */
const resetsAt = (Math.floor(Date.now() / 1000) + 3600) * 1000;

/** A Tandem, and a stub whose response depends on the last word of the prompt, or on the instruction LIMIT. */
async function createFixture(subagentCall) {
  const deferred = createDeferredAnswer();
  const responses = {
    SERVER: { error: 'server' },
    AUTH: { error: 'auth' },
    LIMIT: { error: 'usageLimit', resetsAt },
    DEFER: deferred.answer,
    DELEGATE: subagentCall,
  };
  const model = await startModelStub(({ lastUser, step }) => {
    const word = /^LIMIT$/m.exec(lastUser)?.[0] ?? lastUser.trim().split(/\s/).at(-1);
    return (step === 0 && responses[word]) || { text: `Answered ${word}`, quota: { usedPercent: 42, resetsAt } };
  });
  onTestFinished(() => model.close());
  const tandem = createTestTandem();

  function createTerminal(id, slot) {
    const sendKeys = (text) => tandem.api('slotKeys', { id, slot, text });
    const waitForKind = (kind) => tandem.waitUntil(id, ({ slots }) => slots[slot].reading?.kind === kind);
    const waitForText = (text) => expect.poll(() => tandem.readScreen(id, slot)).toMatch(text);
    async function submitLine(text) {
      await sendKeys(`\x1b[200~${text} \x1b[201~`);
      await waitForText(text);
      await sendKeys('\r');
    }
    return {
      sendKeys,
      waitForKind,
      waitForText,
      submitLine,
      /** Submits `text`, and waits for `expectedText` and an idle prompt. */
      async runLine(text, expectedText = `Answered ${text}`) {
        await waitForKind('idle');
        await submitLine(text);
        await waitForText(expectedText);
        await waitForKind('idle');
      },
      /** Returns the Task, and its blocker with `code`. */
      async waitForBlocker(code) {
        const findBlocker = ({ concerns }) =>
          concerns.find((blocker) => blocker.code === code && blocker.slot === slot);
        const task = await tandem.waitUntil(id, findBlocker);
        return { ...task, blocker: findBlocker(task) };
      },
      expectUsage: (predicate) =>
        expect.poll(async () => (await tandem.getTask(id)).usage[slot]).toEqual(model.getUsageTotals(predicate)),
    };
  }

  /** Ends the turn that the prompt DEFER started while no server runs. */
  async function answerDuringRestart(text, isRecorded) {
    await expect.poll(() => model.turns.at(-1).lastUser).toContain('DEFER');
    await tandem.kill();
    deferred.release({ text });
    await expect.poll(isRecorded).toBe(true);
    await tandem.start();
  }
  return { tandem, model, createTerminal, answerDuringRestart };
}

const hasRecord = (directory, text) =>
  globSync('**/*.jsonl', { cwd: directory }).some((file) => readFileSync(join(directory, file), 'utf8').includes(text));

const isPlannerTurn = ({ tools }) => tools.some((tool) => tool.endsWith('tandem.dispatch'));

test.each(codexVersions)(
  'Codex %s reports its turns, errors and usage, as planner and as executor',
  async (version) => {
    const { tandem, model, createTerminal, answerDuringRestart } = await createFixture({
      tool: 'spawn_agent',
      arguments: { message: 'SUBAGENT' },
    });
    const stub = { name: 'stub', base_url: `${model.url}/v1`, wire_api: 'responses' };
    const codex = setUpCodex({
      version,
      home: join(tandem.rootDirectory, 'codex-user'),
      model: model.url,
      trusted: [tandem.repository],
      settings: {
        model_providers: { stub: { ...stub, request_max_retries: 0, stream_max_retries: 0 } },
        notice: { hide_rate_limit_model_nudge: true },
      },
    });
    tandem.configure({ executor: 'codex', agents: { codex: codex.agent } });
    await tandem.start();
    const { id } = await tandem.createReadyTask();
    const [planner, executor] = ['planner', 'executor'].map((slot) => createTerminal(id, slot));

    await planner.submitLine('DEFER');
    await answerDuringRestart('Shall I go on?', () => hasRecord(codex.codexHome, '"last_agent_message":"Shall I'));
    expect(await tandem.waitUntil(id, ({ phase }) => phase === 'waiting')).toMatchObject({
      lastMessage: 'Shall I go on?',
    });

    await planner.submitLine('SERVER');
    expect(await planner.waitForBlocker('backingOff')).toMatchObject({
      phase: 'working',
      blocker: { detail: expect.stringContaining('high demand') },
    });
    await planner.submitLine('AUTH');
    expect(await planner.waitForBlocker('signInFailed')).toMatchObject({
      phase: 'blocked',
      blocker: { detail: expect.stringContaining('The access token is invalid.') },
    });

    // The failed turn is in the rollout that Reopen resumes.
    await tandem.api('workspaceTaskClose', { id });
    await tandem.waitUntil(id, 'CLOSED');
    await tandem.api('workspaceTaskResume', { id });
    expect(await tandem.waitUntilIdle(id)).toMatchObject({ concerns: [] });

    await executor.runLine('DELEGATE');
    await executor.runLine('/compact', /compacted/i);
    await executor.submitLine('/fork');
    await executor.waitForText('Use current Git worktree');
    await executor.sendKeys('\r');
    await executor.waitForText('Fork created');
    await executor.runLine('FORKED');
    await executor.expectUsage((turn) => !isPlannerTurn(turn));

    await planner.runLine('RESUMED');
    await planner.submitLine('LIMIT');
    expect(await planner.waitForBlocker('plannerLimited')).toMatchObject({
      phase: 'limited',
      limit: { slot: 'planner', resetsAt },
    });
    await planner.expectUsage(isPlannerTurn);
    expect((await tandem.api('usageGet', {})).quotas).toMatchObject([
      { agent: 'codex', windows: [{ usedPercent: 100, windowMinutes: 300, resetsAt }] },
    ]);

    // A fork and a side chat change the thread in the title, but keep the role.
    await executor.submitLine('/side');
    await executor.waitForText('Ask a follow-up');
    await tandem.api('workspaceTaskClose', { id });
    expect(await listSessionEvents(tandem, id, 'executor', 'session.contextCleared')).toEqual([]);
  },
);

test("Claude Code reports its turns, errors and usage, and keeps the user's hooks and status line", async () => {
  const { tandem, model, createTerminal, answerDuringRestart } = await createFixture({
    tool: 'Agent',
    arguments: { description: 'Delegate', prompt: 'SUBAGENT', subagent_type: 'general-purpose' },
  });
  const home = tandem.homeDirectory;
  const createHooks = (name) => ({
    hooks: { SessionStart: [{ hooks: [{ type: 'command', command: `touch ${join(home, name)}` }] }] },
  });
  const { agent } = setUpClaude({
    home,
    model: model.url,
    trusted: [tandem.repository],
    settings: { ...createHooks('settings-hook'), statusLine: { type: 'command', command: 'echo Own status line' } },
  });
  const claudeAiOauth = {
    accessToken: 'stub',
    refreshToken: 'stub',
    expiresAt: resetsAt * 2,
    scopes: ['user:inference'],
    subscriptionType: 'max',
  };
  writeFiles(home, {
    '.claude/.credentials.json': JSON.stringify({ claudeAiOauth }),
    'plugin/hooks/hooks.json': JSON.stringify(createHooks('plugin-hook')),
  });
  const sessionId = crypto.randomUUID();
  agent.args.push('--settings', JSON.stringify(createHooks('argument-hook')));
  agent.args.push('--plugin-dir', join(home, 'plugin'), '--session-id', sessionId);
  delete agent.env.ANTHROPIC_AUTH_TOKEN;
  agent.env.CLAUDE_CODE_MAX_RETRIES = '0';
  tandem.configure({ executor: 'claude', agents: { claude: agent }, startupSeconds: 120 });
  await tandem.start();
  const { id } = await tandem.createReadyTask();
  const executor = createTerminal(id, 'executor');

  await executor.waitForText('Own status line');
  for (const name of ['settings-hook', 'argument-hook', 'plugin-hook'])
    await expect.poll(() => existsSync(join(home, name))).toBe(true);

  await executor.submitLine('DEFER');
  await answerDuringRestart('Finished.', () => hasRecord(join(home, '.claude/projects'), 'turn_duration'));
  await executor.expectUsage();
  expect(globSync(`.claude/projects/*/${sessionId}.jsonl`, { cwd: home })).toHaveLength(1);

  await executor.runLine('DELEGATE', /finished[^]*Answered DELEGATE/);
  await executor.runLine('/compact', 'Compacted');
  await executor.runLine('/branch', /Branched/);
  await executor.runLine('BRANCHED');
  await executor.runLine('/clear', /^(?![^]*BRANCHED)/);
  await executor.runLine('CLEARED');
  await executor.expectUsage();

  await tandem.scripted.getAgent(id, 'planner').call('dispatch', { instruction: 'LIMIT' });
  expect(await executor.waitForBlocker('executorLimited')).toMatchObject({
    phase: 'limited',
    limit: { slot: 'executor', resetsAt },
  });

  const getLastError = async () => (await listSessionEvents(tandem, id, 'executor', 'session.turnEnded')).at(-1).error;
  expect(await getLastError()).toEqual({ kind: 'usageLimit', resetsAt, continuesByItself: true });
  await executor.sendKeys('\x1b');
  await expect.poll(getLastError).toEqual({ kind: 'usageLimit', resetsAt, continuesByItself: false });

  await executor.submitLine('SERVER');
  expect(await executor.waitForBlocker('backingOff')).toMatchObject({
    blocker: { detail: expect.stringContaining('The stub had an internal error.') },
  });
  await executor.submitLine('AUTH');
  expect(await executor.waitForBlocker('signInFailed')).toMatchObject({ phase: 'blocked' });

  // Claude Code signals `blocked` at its prompt now, which must not hold up the continuation.
  await tandem.api('workspaceTaskRetry', { id });
  await executor.waitForText(/AUTH[^]*Your last turn ended/);
});
