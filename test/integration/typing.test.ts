import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Settings } from '#protocol/settings';
import { resolveAgent } from '../../apps/server/agents/catalog.ts';
import { classifyScreen } from '../../apps/server/agents/classify-screen.ts';
import { submitPrompt } from '../../apps/server/deliveries/prompt-submitter.ts';
import { createHostFixture, keyRecorder } from '../support/host.ts';
import { createScriptedAgents } from '../support/scripted.ts';

/** A scripted agent in a real terminal, with no server. */
async function startAgentTerminal(name, behaviour = {}, settings = {}) {
  const { client: host, cwd, createLaunchSpec } = await createHostFixture();
  const scripted = createScriptedAgents(cwd);
  scripted.setBehaviour('all', behaviour);

  const agents = { [name]: { ...scripted.agents[name], enterDelay: 0, ...settings } };
  const { adapter, command, args, env } = resolveAgent(Settings.parse({ agents }), name);
  const launch = createLaunchSpec(command, args, { env: { ...env, TANDEM_TASK: 'task', TANDEM_SLOT: 'executor' } });
  await host.launch(launch);
  await expect.poll(() => scripted.listEntries('ready')).toHaveLength(1);

  const readScreenText = async () => (await host.readScreen(launch.id)).lines.join('\n');
  await expect.poll(readScreenText).toContain('stand-in');
  return {
    scripted,
    text: readScreenText,
    agent: scripted.getAgent('task', 'executor'),
    press: (keys) => host.sendInput(launch.id, keys),
    reads: (kind) =>
      expect.poll(async () => classifyScreen(adapter.rules, await host.readScreen(launch.id)).kind).toBe(kind),
    type: (text, mode = 'automatic') =>
      submitPrompt({
        host,
        sessionId: launch.id,
        adapter,
        classifyScreen: (screen) => classifyScreen(adapter.rules, screen),
        text,
        mode,
        sessionDirectory: cwd,
      }),
  };
}

const submitted = { outcome: 'submitted' };

describe('typing to an agent', () => {
  test("keys that the user presses between the paste and Enter arrive afterwards, as the user's draft", async () => {
    const terminal = await startAgentTerminal('antigravity', {}, { enterDelay: 3000 });
    const typing = terminal.type('The instruction.');
    await terminal.reads('draft');
    await terminal.press('my own words');

    expect(await typing).toEqual(submitted);
    expect(terminal.scripted.listPrompts()).toEqual(['The instruction.']);
    await expect.poll(terminal.text).toContain('> my own words');
  });

  test.each(['automatic', 'now', 'userConfirmed'])("in mode %s nothing is added to the user's draft", async (mode) => {
    const terminal = await startAgentTerminal('antigravity');
    await terminal.press('mine');
    await terminal.reads('draft');

    expect(await terminal.type('Ours.', mode)).toMatchObject({ outcome: 'notTyped', reading: { kind: 'draft' } });
    await terminal.press('\r');
    await expect.poll(() => terminal.scripted.listPrompts()).toEqual(['mine']);
  });

  test.each(['automatic', 'now', 'userConfirmed'])('in mode %s nothing is typed into a dialog', async (mode) => {
    const terminal = await startAgentTerminal('antigravity');
    await terminal.agent.show('permission');
    await terminal.reads('dialog');

    expect(await terminal.type('1', mode)).toMatchObject({ outcome: 'notTyped', reading: { dialog: 'permission' } });
    await terminal.press('?');
    await expect.poll(() => terminal.scripted.listEntries('dropped')).toMatchObject([{ text: '?' }]);
    expect(terminal.scripted.listEntries('answer')).toEqual([]);
  });

  test("a dialog that opens after the paste gets no Enter, and the user's keys work again", async () => {
    const terminal = await startAgentTerminal('antigravity', { showOnPaste: 'permission' });
    expect(await terminal.type('The instruction.')).toEqual({ outcome: 'uncertain', because: 'screenChanged' });

    await terminal.press('3');
    await expect.poll(() => terminal.scripted.listEntries('answer')).toMatchObject([{ choice: 'No' }]);
    expect(terminal.scripted.listPrompts()).toEqual([]);
  });

  test('an agent that stops reading for a while gets the text once, with Enter only after its echo', async () => {
    const terminal = await startAgentTerminal('antigravity', { swallowEnterMs: 300 }, { enterDelay: 400 });
    const text = 'A long instruction. '.repeat(4500).trim();
    await terminal.agent.stopReading();
    const typing = terminal.type(text);
    setTimeout(() => void terminal.agent.resumeReading(), 1000);

    expect(await typing).toEqual(submitted);
    expect(terminal.scripted.listPrompts()).toEqual([text]);
  });

  test('an agent that ends before Enter leaves the delivery uncertain', async () => {
    const terminal = await startAgentTerminal('antigravity', {}, { enterDelay: 3000 });
    const typing = terminal.type('The instruction.');
    await terminal.reads('draft');
    await terminal.agent.exit();
    expect(await typing).toEqual({ outcome: 'uncertain', because: 'sessionEnded' });
  });

  test('a turn that is over before any screen shows it still counts as evidence', async () => {
    const terminal = await startAgentTerminal('plain', { turnMs: 0 }, { screens: { prompt: '^agent> ' } });
    expect(await terminal.type('One.\nTwo.')).toEqual(submitted);
    expect(terminal.scripted.listPrompts()).toEqual(['One.\nTwo.']);
  });
});

describe('typing to a program without bracketed paste', () => {
  const submitText = (host, sessionId, text, tempDirectory) =>
    submitPrompt({
      host,
      sessionId,
      adapter: undefined,
      classifyScreen: (screen) => classifyScreen([], screen),
      text,
      mode: 'userConfirmed',
      sessionDirectory: tempDirectory,
    });

  test('a text of several lines is one line, with one Enter', async () => {
    const { client, cwd, startNode } = await createHostFixture();
    const program = await startNode(keyRecorder, { watch: false });
    await program.waitForScreenText('ready');

    expect(await submitText(client, program.id, '!one\n\ttwo\x03', cwd)).toEqual(submitted);
    expect(readFileSync(join(cwd, 'keys'), 'utf8')).toBe('Message: !one ⏎     two␃ \r');
  });

  test('a text that the terminal would cut is handed over whole, in a file', async () => {
    const { client, cwd, startShell } = await createHostFixture();
    const program = await startShell('echo ready; read -r line; echo "$line" > part; mv part line; cat', {
      watch: false,
    });
    await program.waitForScreenText('ready');
    const text = '长文\n'.repeat(2000);

    expect(await submitText(client, program.id, text, cwd)).toEqual(submitted);
    await expect.poll(() => existsSync(join(cwd, 'line'))).toBe(true);
    const [, file] = /Read (\S+)/.exec(readFileSync(join(cwd, 'line'), 'utf8'));
    expect(readFileSync(file, 'utf8')).toBe(text);
  });
});
