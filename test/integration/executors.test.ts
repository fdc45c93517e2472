import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { isRunning } from '../support/host.ts';
import { writeFiles } from '../support/temp-directory.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';
import { TestViewer } from '../support/viewer.ts';

const tandem = createSharedTandem();
const { api, scripted } = tandem;

const getExecutor = (id) => scripted.getAgent(id, 'executor');
const listEntries = (type, id) => scripted.listEntries(type, { task: id, slot: 'executor' });
const listPrompts = (id) => listEntries('prompt', id).map(({ text }) => text);
const sendKeys = (id, text) => api('slotKeys', { id, slot: 'executor', text });
const waitForBlocker = (id, code) =>
  tandem.waitUntil(id, ({ concerns }) => concerns.some((blocker) => blocker.code === code));

function createScript(name, text) {
  writeFiles(tandem.rootDirectory, { [name]: text });
  chmodSync(join(tandem.rootDirectory, name), 0o755);
  return join(tandem.rootDirectory, name);
}

async function resizeTerminal(task, columns) {
  const { url, token } = tandem.readAddress();
  const address = `${url.replace('http', 'ws')}/api/sessions/${task.slots.executor.sessionId}/terminal`;
  const viewer = new TestViewer(address, token, { size: [columns, 30] });
  onTestFinished(() => viewer.socket.close());
  await expect.poll(() => tandem.readScreen(task.id, 'executor')).toMatch(new RegExp(`^─{${columns}}$`, 'm'));
}

describe('Antigravity', () => {
  test('completes a round through a wrapper with its own arguments and environment, and no permission option', async () => {
    const { command, args, env } = scripted.agents.antigravity;
    const wrapper = createScript(
      'my tools/agy-proxy',
      `#!/bin/sh\nexport VIA=proxy\nexec '${command}' '${args[0]}' "$@"\n`,
    );
    const antigravity = { command: wrapper, args: ['--model', 'a model'], env: { ...env, HTTPS_PROXY: 'mine' } };
    tandem.configure({ agents: { antigravity } });
    scripted.setBehaviour('all', { auto: true });

    const { id } = await tandem.createTask({ prompt: 'Greet the user' });
    await tandem.waitUntil(id, 'APPROVED');
    const [launch] = listEntries('launch', id);
    expect(launch.argv).toEqual(['--model', 'a model', '-i', expect.stringContaining('You are the executor')]);
    expect(launch.env).toMatchObject({ VIA: 'proxy', HTTPS_PROXY: 'mine', TERM: 'xterm-256color' });
    expect(listPrompts(id)).toEqual([expect.stringContaining('workspace-message report --round round-1')]);
  });

  test('waits for the user at each screen of its first run, and answers none', async () => {
    scripted.setBehaviour('executor', { startup: ['loading', 'login', 'picker', 'trust'] });
    const { id } = await tandem.createTask();
    await tandem.waitUntil(id, ({ slots }) => slots.executor.reading?.kind === 'loading');
    expect((await tandem.getTask(id)).state).toBe('STARTING');
    await getExecutor(id).dismiss();

    for (const [answered, code] of ['login', 'other', 'trust'].entries()) {
      expect(await waitForBlocker(id, code)).toMatchObject({ state: 'AWAITING_INPUT', needsUser: true });
      expect(listEntries('answer', id)).toHaveLength(answered);
      await sendKeys(id, '\r');
    }
    await tandem.waitUntilIdle(id);
    expect(listEntries('dropped', id)).toEqual([]);
  });

  test.each([120, 40])('has nothing typed into any dialog that opens later, at %i columns', async (columns) => {
    const task = await tandem.createReadyTask();
    const { id } = task;
    await resizeTerminal(task, columns);
    await getExecutor(id).show('trust');
    await waitForBlocker(id, 'trust');
    await scripted.getAgent(id, 'planner').call('dispatch', { instruction: 'Add a greeting.' });

    const screens = [
      ['permission', 'permission'],
      ['update', 'other'],
      ['filePermission', 'permission'],
      ['survey', 'other'],
      ['sandboxPermission', 'permission'],
    ];
    for (const [screen, code] of screens) {
      await getExecutor(id).show(screen);
      expect(await waitForBlocker(id, code)).toMatchObject({
        slots: { executor: { activity: 'blocked' } },
        deliveries: [{ state: 'queued', waitsFor: { code: 'waitsForDialog' } }],
      });
    }

    await getExecutor(id).dismiss();
    await tandem.waitUntil(id, ({ round }) => round.delivery === 'submitted');
    expect([...listEntries('answer', id), ...listEntries('dropped', id)]).toEqual([]);
  });
});

describe('a CLI that only config.json describes', () => {
  test('has its role typed once, after its sign-in, and completes a round with the shell helper', async () => {
    scripted.setBehaviour('all', { auto: true });
    scripted.setBehaviour('executor', { startup: ['loading', 'trust'], loadingMs: 200 });
    const { id } = await tandem.createTask({ executor: ' Plain', prompt: 'Greet the user' });
    await tandem.waitUntil(id, 'AWAITING_INPUT');
    await sendKeys(id, '\r');
    await tandem.waitUntil(id, 'READY');
    await tandem.waitUntil(id, 'APPROVED');

    expect(listPrompts(id)).toEqual([
      expect.stringContaining('You are the executor'),
      expect.stringContaining('round-1'),
    ]);
    expect(listEntries('dropped', id)).toEqual([]);
  });

  test('with a prompt that no rule knows gets nothing, until the user marks it ready', async () => {
    tandem.configure({ startupSeconds: 1 });
    scripted.setBehaviour('executor', { startup: ['loading'], unknownPrompt: true });
    const { id } = await tandem.createTask({ executor: 'plain' });
    await waitForBlocker(id, 'overdue');
    await getExecutor(id).dismiss();
    await expect.poll(() => tandem.readScreen(id, 'executor')).toContain('Your turn:');

    const { rules } = await api('slotEvidence', { id, slot: 'executor' });
    expect(rules.at(-1)).toMatchObject({ kind: 'idle', looksFor: expect.stringContaining('^agent> '), evidence: null });
    expect(scripted.journal({ task: id }).filter(({ type }) => type === 'dropped' || type === 'prompt')).toEqual([]);

    await api('slotMarkReady', { id, slot: 'executor' });
    await tandem.waitUntil(id, 'READY');
    await expect.poll(() => listPrompts(id)).toEqual([expect.stringContaining('You are the executor')]);
  });

  test('whose role was interrupted never gets it again, and Close then Reopen replaces it', async () => {
    scripted.setBehaviour('executor', { showOnPaste: 'update' });
    const { id } = await tandem.createTask({ executor: 'plain' });
    const stuck = await tandem.waitUntil(id, (task) => task.status === 'ERROR' && task.conversation.state === 'bound');
    expect(stuck).toMatchObject({ state: 'PARTIAL', slots: { executor: { state: 'ROLE_UNCERTAIN' } } });

    const resend = api('deliveryResend', { id, delivery: stuck.deliveries[0].id });
    await expect(resend).rejects.toMatchObject({ code: 'ROLE_UNCERTAIN' });

    scripted.setBehaviour('executor', {});
    await api('workspaceTaskClose', { id });
    await api('workspaceTaskResume', { id });
    await tandem.waitUntilIdle(id);
    expect(listEntries('prompt', id)).toMatchObject([{ generation: 2 }]);
    expect(listEntries('answer', id)).toEqual([]);
  });
});

describe('swapping the executor', () => {
  test('ends the old one, leaves Codex untouched, and gives the new one its role and no old work', async () => {
    const before = await tandem.createReadyTask();
    const { id } = before;
    await scripted.getAgent(id, 'planner').call('dispatch', { instruction: 'The old work.' });
    await tandem.waitUntil(id, ({ round }) => round.delivery === 'submitted');

    await api('workspaceTaskReplaceExecutor', { id, agent: 'PLAIN' });
    const after = await tandem.waitUntil(
      id,
      ({ state, slots }) => state === 'READY' && slots.executor.generation === 2,
    );

    const { sessionId, pid } = before.slots.planner;
    expect(after.slots).toMatchObject({ planner: { sessionId, pid }, executor: { agent: 'plain' } });
    expect(after.round).toMatchObject({ id: 'round-1', interrupted: true });
    expect(isRunning(before.slots.executor.pid)).toBe(false);
    expect(scripted.listPrompts({ task: id, generation: 2 })).toEqual([
      expect.stringContaining('You are the executor'),
    ]);
  });

  test('says, as a new Task does, whether the chosen agent runs commands in a sandbox', async () => {
    const { stdout } = await tandem.runCli(['task', 'new', '--title', 'Boxed']);
    expect(stdout).toContain('Antigravity runs commands without a sandbox.');

    const [, id] = /^Boxed +(\w+)/.exec(stdout);
    expect((await tandem.runCli(['task', 'executor', id, 'codex'])).stdout).toContain(
      'Codex runs commands in a sandbox.',
    );
  });

  test.each([
    ['nobody', 'AGENT_UNKNOWN'],
    ['missing', 'AGENT_NOT_FOUND'],
    ['resuming', 'AGENT_OPTION_REFUSED'],
  ])('for "%s" is refused before the running one is touched', async (agent, code) => {
    const { id, slots } = await tandem.createReadyTask();
    const resuming = { ...scripted.agents.antigravity, adapter: 'antigravity', args: ['--continue'] };
    tandem.configure({ agents: { resuming, missing: { adapter: 'claude', command: 'no-such-claude' } } });

    await expect(api('workspaceTaskReplaceExecutor', { id, agent })).rejects.toMatchObject({ code });
    expect((await tandem.getTask(id)).slots.executor).toMatchObject({ state: 'READY', pid: slots.executor.pid });
  });
});

test('a mistake in config.json refuses a new Task with its key, and leaves running Tasks alone', async () => {
  const { id } = await tandem.createReadyTask();
  tandem.configure({ agents: { claude: { args: '--model opus' } } });
  const file = readFileSync(join(tandem.dataDirectory, 'config.json'), 'utf8');

  expect((await tandem.runCliJson('task', 'new')).error).toMatchObject({
    code: 'CONFIG_INVALID',
    message: expect.stringContaining('agents.claude.args'),
  });
  await scripted.getAgent(id, 'planner').call('dispatch', { instruction: 'Go on.' });
  await tandem.waitUntil(id, ({ round }) => round.delivery === 'submitted');
  expect(readFileSync(join(tandem.dataDirectory, 'config.json'), 'utf8')).toBe(file);
});
