import { chmodSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { isRunning } from '../support/host.ts';
import { getCliErrorCode, createPair, createPairDriver, createReadyPair, getErrorCode } from '../support/pair.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';

const tandem = createSharedTandem();
const { scripted, api } = tandem;

describe('a new Task', () => {
  test('is answered at once, and becomes READY with no client, each agent having its own role', async () => {
    const created = await tandem.createTask();
    expect(created).toMatchObject({
      state: 'STARTING',
      status: 'STARTING',
      mode: 'default',
      cwd: tandem.repository,
      revision: 0,
      round: null,
      conversation: { state: 'identifying', id: null },
    });

    const pair = createPairDriver(tandem, created.id);
    const ready = await pair.waitUntilIdle();
    expect(ready).toMatchObject({ status: 'RUNNING', needsUser: false, recovery: null });
    for (const slot of ['planner', 'executor']) {
      expect(ready.slots[slot]).toMatchObject({ state: 'READY', generation: 1, pid: pair.listLaunches(slot)[0].pid });
      expect(scripted.listEntries('role', { task: pair.id, slot })).toMatchObject([
        { text: expect.stringContaining(`You are the ${slot}`) },
      ]);
      expect(pair.listPrompts(slot)).toEqual([]);
    }
  });

  test('is READY while the model is still answering, and a message waits for that turn', async () => {
    scripted.setBehaviour('planner', { turnMs: 600_000 });
    const pair = await createPair(tandem);
    await pair.waitUntil('READY');
    await pair.runAction('Say', { text: 'Add a route' });

    const ready = await pair.getTask();
    expect(ready.slots.planner.activity).toBe('working');
    expect(ready.deliveries).toMatchObject([{ state: 'queued', waitsFor: { code: 'waitsForTurn' } }]);
  });

  test.each([
    ['planner', 'login'],
    ['planner', 'update'],
    ['executor', 'trust'],
  ])("awaits input at the %s's %s screen, which only the user answers", async (slot, screen) => {
    scripted.setBehaviour(slot, { startup: [screen] });
    const pair = await createPair(tandem, { prompt: 'Add a route' });

    const waiting = await pair.waitUntil('AWAITING_INPUT');
    expect(waiting).toMatchObject({ status: 'AWAITING_INPUT', needsUser: true, why: { code: screen, slot } });
    expect(await getErrorCode(api('slotMarkReady', { id: pair.id, slot }))).toBe('SLOT_BLOCKED');
    await pair.runAction('Continue');
    const keys = scripted.journal({ task: pair.id }).filter(({ type }) => type === 'answer' || type === 'dropped');
    expect(keys).toEqual([]);

    await api('slotKeys', { id: pair.id, slot, text: '\r' });
    await pair.waitUntilIdle();
    expect(await pair.waitForPlannerPrompts(1)).toEqual(['Add a route']);
  });

  test('shows what each live agent is doing', async () => {
    const pair = await createReadyPair(tandem);
    const waitForActivity = (activity) =>
      pair.waitUntil(({ state, slots }) => state === 'READY' && slots.executor.activity === activity);

    await pair.executor.startTurn();
    await waitForActivity('working');
    await pair.executor.show('permission');
    expect((await waitForActivity('blocked')).why).toMatchObject({ code: 'permission', needsUser: true });
    await pair.executor.dismiss();
    await pair.executor.finishTurn();
    await waitForActivity('idle');
    await pair.executor.show('unknown');
    await waitForActivity('unknown');
  });
});

describe('an unrecognised startup', () => {
  test('is PARTIAL after its deadline, is still watched, and Continue launches and sends nothing', async () => {
    tandem.configure({ startupSeconds: 1 });
    scripted.setBehaviour('executor', { startup: ['unknown'] });
    const pair = await createPair(tandem);

    const overdue = await pair.waitUntil(
      ({ slots }) => slots.executor.state === 'OVERDUE' && slots.planner.state === 'READY',
    );
    expect(overdue).toMatchObject({
      state: 'PARTIAL',
      status: 'STARTING',
      why: { code: 'overdue', remedy: 'markReady' },
    });
    expect(await tandem.runCliJson('task', 'continue', pair.id)).toMatchObject({ state: 'PARTIAL' });

    await pair.executor.dismiss();
    await pair.waitUntilIdle();
    expect(pair.listLaunches()).toHaveLength(2);
    expect(scripted.listEntries('role', { task: pair.id })).toHaveLength(2);
    expect(scripted.listPrompts({ task: pair.id })).toEqual([]);
    expect(await getErrorCode(pair.runAction('Continue'))).toBe('NOTHING_TO_CONTINUE');
  });

  test('can be marked ready by the user', async () => {
    scripted.setBehaviour('executor', { unknownPrompt: true });
    const pair = await createPair(tandem);
    await pair.waitUntil(({ slots }) => slots.planner.state === 'READY' && slots.executor.state === 'STARTING');

    expect(await tandem.runCliJson('task', 'ready', pair.id, 'Executor')).toMatchObject({ state: 'READY' });
    expect(await pair.listTimelineTypes()).toContain('markedReady');
  });

  test('with a role that may not have arrived is an error, which Continue does not repair', async () => {
    scripted.setBehaviour('executor', { showOnPaste: 'permission' });
    const pair = await createPair(tandem, { executor: 'plain' });

    const stuck = await pair.waitUntil(({ slots }) => slots.executor.state === 'ROLE_UNCERTAIN');
    expect(stuck).toMatchObject({ state: 'PARTIAL', status: 'ERROR', why: { code: 'roleUncertain', remedy: 'close' } });
    expect(await getCliErrorCode(tandem, 'task', 'continue', pair.id)).toBe('ROLE_UNCERTAIN');
  });
});

describe('the state', () => {
  test('follows the Sessions as they end, and the binding stays', async () => {
    const pair = await createReadyPair(tandem);

    await pair.executor.exit(3);
    expect(await pair.waitUntil('PARTIAL')).toMatchObject({
      status: 'DEGRADED',
      recovery: 'recoverExecutor',
      slots: { executor: { state: 'EXITED', activity: null, pid: null, exit: { code: 3 } } },
    });
    await pair.planner.exit();
    expect(await pair.waitUntil('FAILED')).toMatchObject({
      status: 'EXITED',
      recovery: 'reopen',
      conversation: pair.first.conversation,
    });
    expect(await pair.listTimelineTypes()).toEqual(['created', 'bound', 'exited', 'exited']);
  });

  test('is the first that fits: a missing agent before a dialog, and a dialog before a passed deadline', async () => {
    tandem.configure({ startupSeconds: 1 });
    scripted.setBehaviour('planner', { startup: ['trust'] });
    scripted.setBehaviour('executor', { startup: ['unknown'] });
    const pair = await createPair(tandem);

    const both = await pair.waitUntil(
      ({ slots }) => slots.planner.state === 'AWAITING_INPUT' && slots.executor.state === 'OVERDUE',
    );
    expect(both.state).toBe('AWAITING_INPUT');
    await pair.executor.exit();
    expect(await pair.waitUntil('PARTIAL')).toMatchObject({
      status: 'AWAITING_INPUT',
      why: { code: 'executorExited' },
    });
  });

  test("is FAILED when Codex crashes at launch, and Codex's last words can be read", async () => {
    scripted.setBehaviour('planner', { crash: { code: 2, output: 'unknown model' } });
    const pair = await createPair(tandem);

    expect((await pair.waitUntil('FAILED')).why).toMatchObject({ code: 'plannerExitedUnbound', remedy: 'restart' });
    expect(await tandem.readScreen(pair.id, 'planner')).toContain('unknown model');
  });
});

describe('a launch', () => {
  test('of a missing CLI is refused with where it was looked for, and leaves no Task', async () => {
    tandem.configure({ agents: { codex: { command: 'no-such-codex', env: { PATH: '/first:/second' } } } });
    const { code, stdout, stderr } = await tandem.runCli(['task', 'new', '--title', 'Never made']);

    expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
    expect(stderr).toBe(
      '"no-such-codex" is in no folder of PATH (/first, /second). Install it, or set its command in config.json.\n',
    );
    expect(await getErrorCode(tandem.createTask())).toBe('AGENT_NOT_FOUND');
    expect((await api('workspaceTaskList', { search: 'Never made', show: 'all' })).items).toEqual([]);
  });

  test('gets the environment of the command that last opened the Project, and runs a shim by its own name', async () => {
    const bin = join(tandem.rootDirectory, 'shims');
    const { command, args, env } = scripted.agents.codex;
    mkdirSync(bin);
    writeFileSync(join(bin, 'manager'), `#!/bin/sh\nRUN_AS="\${0##*/}" exec "${command}" "${args[0]}" "$@"\n`);
    chmodSync(join(bin, 'manager'), 0o755);
    symlinkSync('manager', join(bin, 'shimmed-codex'));
    tandem.configure({ agents: { codex: { command: 'shimmed-codex', env } } });
    expect(await getErrorCode(tandem.createTask())).toBe('AGENT_NOT_FOUND');

    const extended = { PATH: `${bin}:${tandem.env.PATH}`, TERM: 'dumb', HTTPS_PROXY: 'http://127.0.0.1:9' };
    await tandem.runCli(['--no-open'], { env: extended });
    await tandem.runCli(['task', 'list', '--project', '.']);

    const pair = await createReadyPair(tandem);
    expect(pair.listLaunches('planner')[0].env).toMatchObject({
      RUN_AS: 'shimmed-codex',
      TERM: 'xterm-256color',
      HTTPS_PROXY: 'http://127.0.0.1:9',
    });
    expect(isRunning(pair.first.slots.planner.pid)).toBe(true);
  });

  test("gives no process another Task's claims, also when `tandem` is run inside one of its terminals", async () => {
    const outer = await createReadyPair(tandem);
    const { stdout } = await tandem.runCli(['task', 'new', '--json'], { env: outer.getCredentials('planner') });
    const inner = createPairDriver(tandem, JSON.parse(stdout).id);
    await inner.waitUntilIdle();

    const launches = [...outer.listLaunches(), ...inner.listLaunches()];
    expect(new Set(launches.map(({ env }) => env.TANDEM_SECRET)).size).toBe(4);
    for (const { env } of inner.listLaunches()) {
      for (const value of [outer.id, outer.conversation, outer.getCredentials('planner').TANDEM_SECRET]) {
        expect(JSON.stringify(env)).not.toContain(value);
      }
    }
  });
});
