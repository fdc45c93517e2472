import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { describe, expect, onTestFinished, test } from 'vitest';
import { isRunning } from '../support/host.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';

const tandem = createSharedTandem({ env: { SHELL: '/bin/bash' } });
const { api, scripted } = tandem;

const sendKeys = (id, slot, text) => api('slotKeys', { id, slot, text });
const waitForScreenText = (id, slot, text) => expect.poll(() => tandem.readScreen(id, slot)).toContain(text);
const createReadyTask = async (request) => tandem.waitUntil((await tandem.createTask(request)).id, 'READY');

const { command, args, env } = scripted.agents.antigravity;
const agentLine = `SCRIPTED_AGENT_SCRIPT=${quote([env.SCRIPTED_AGENT_SCRIPT, command, ...args])}`;

describe('Custom Terminals', () => {
  test("run a command with its arguments, and the user's shell for an empty one", async () => {
    const custom = [`sh -c 'printf "<%s>" "$@"; cat' sh 'two words' 中文`, ''];
    const { id } = await tandem.runCliJson('task', 'new', '--custom', custom[0], '--custom', custom[1]);
    expect(await tandem.waitUntil(id, 'READY')).toMatchObject({ mode: 'custom', status: 'RUNNING', round: null });

    await waitForScreenText(id, 'terminal1', '<two words><中文>');
    await sendKeys(id, 'Terminal 2', 'echo "$0 in $(pwd)"\r');
    await waitForScreenText(id, 'terminal2', `/bin/bash in ${tandem.repository}`);
  });

  test('get a numbered title in the language of the settings', async () => {
    const createUntitledTask = async () => (await tandem.createTask({ custom: ['cat', 'cat'] })).title;
    expect(await createUntitledTask()).toMatch(/^Task \d+$/);
    onTestFinished(() => tandem.configure());
    tandem.configure({ language: 'zh-CN' });
    expect(await createUntitledTask()).toMatch(/^任务 \d+$/);
  });

  test('are PARTIAL with one terminal and FAILED with none, and Restart opens two fresh ones', async () => {
    const { id } = await createReadyTask({ custom: ['cat', 'cat'] });
    await sendKeys(id, 'terminal1', '\x04');
    expect(await tandem.waitUntil(id, 'PARTIAL')).toMatchObject({
      status: 'DEGRADED',
      why: { remedy: 'restartEnded' },
    });
    await sendKeys(id, 'terminal2', '\x04');
    expect(await tandem.waitUntil(id, 'FAILED')).toMatchObject({ status: 'EXITED', recovery: null });

    await api('workspaceTaskRestart', { id });
    const { slots } = await tandem.waitUntil(id, 'READY');
    expect(Object.values(slots).map(({ generation, pid }) => [generation, isRunning(pid)])).toEqual([
      [2, true],
      [2, true],
    ]);
  });

  test('have no Reopen, no planner and no tools', async () => {
    const { id } = await createReadyTask({ custom: ['cat', 'cat'] });
    await expect(api('workspaceTaskSay', { id, text: 'Hello' })).rejects.toMatchObject({ code: 'TASK_CUSTOM' });
    await expect(api('workspaceTaskReplaceExecutor', { id })).rejects.toMatchObject({ code: 'TASK_CUSTOM' });
    await api('workspaceTaskClose', { id });
    await expect(api('workspaceTaskResume', { id })).rejects.toMatchObject({ code: 'TASK_CUSTOM' });
  });

  test('name a command that is missing, before anything starts', async () => {
    const { error } = await tandem.runCliJson('task', 'new', '--custom', 'cat', '--custom', 'no-such-tool --flag');
    expect(error).toMatchObject({ code: 'AGENT_NOT_FOUND', message: expect.stringContaining('"no-such-tool"') });
    expect((await api('workspaceTaskList', { show: 'open' })).items).toEqual([]);
  });
});

describe('a Custom Prompt', () => {
  const waitForDelivery = (id) => tandem.waitUntil(id, ({ deliveries }) => deliveries.at(-1)?.state === 'submitted');

  test('goes only to the terminal that the user confirms, as the shared part and then its own', async () => {
    const customPrompt = { shared: 'Be kind.', terminal1: 'You write.', terminal2: 'You review.' };
    const task = await createReadyTask({ custom: [agentLine, agentLine], customPrompt });
    const { id } = task;
    for (const slot of ['terminal1', 'terminal2']) await waitForScreenText(id, slot, '? for shortcuts');
    expect(await tandem.getTask(id)).toMatchObject({
      deliveries: [],
      slots: { terminal1: { promptWaiting: true }, terminal2: { promptWaiting: true } },
    });

    await api('slotPromptSend', { id, slot: 'terminal2' });
    expect((await waitForDelivery(id)).slots).toMatchObject({
      terminal1: { promptWaiting: true },
      terminal2: { promptWaiting: false },
    });
    expect(scripted.listEntries('prompt', { task: id })).toMatchObject([
      { slot: 'terminal2', text: 'Be kind.\n\nYou review.' },
    ]);

    await api('workspaceTaskRestart', { id });
    const fresh = await tandem.waitUntil(
      id,
      ({ state, slots }) => state === 'READY' && slots.terminal2.generation === 2,
    );
    expect(fresh.slots.terminal2.promptWaiting).toBe(true);
  });

  test("is the Project's, unless the Task has its own", async () => {
    const [project] = (await api('projectList', {})).projects;
    await api('projectUpdate', { id: project.id, customPrompt: { shared: 'From the Project.' } });
    const getPrompt = async (request) =>
      (
        await api('slotPromptGet', {
          id: (await createReadyTask({ custom: ['cat', 'cat'], ...request })).id,
          slot: 'terminal1',
        })
      ).text;

    expect(await getPrompt({})).toBe('From the Project.');
    expect(await getPrompt({ customPrompt: { terminal1: 'Its own.' } })).toBe('Its own.');
  });

  test('of several lines reaches a program that reads lines as one', async () => {
    const reader = `sh -c 'echo ready; read -r line; echo "$line" > part; mv part line.txt; cat'`;
    const { id } = await createReadyTask({
      custom: [reader, 'cat'],
      customPrompt: { shared: '/one', terminal1: 'two\x04' },
    });
    await waitForScreenText(id, 'terminal1', 'ready');
    await api('slotPromptSend', { id, slot: 'terminal1' });
    await waitForDelivery(id);

    const file = join(tandem.repository, 'line.txt');
    await expect.poll(() => existsSync(file)).toBe(true);
    expect(readFileSync(file, 'utf8')).toBe('Message: /one ⏎  ⏎ two␄\n');
  });
});
