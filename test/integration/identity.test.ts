import { randomUUID } from 'node:crypto';
import { cpSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { isRunning } from '../support/host.ts';
import {
  getCliErrorCode,
  createPair,
  createPairDriver,
  listPids,
  createReadyPair,
  getErrorCode,
} from '../support/pair.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';

const tandem = createSharedTandem();
const { scripted, api, repository: cwd } = tandem;

const listOpenedConversations = (pair) => scripted.listEntries('conversation', { task: pair.id }).map(({ id }) => id);

/** A closed Task that never had a Conversation. */
async function createUnboundTask() {
  scripted.setBehaviour('planner', { startup: ['trust'] });
  const pair = await createPair(tandem);
  await pair.waitUntil('AWAITING_INPUT');
  await pair.runAction('Close');
  scripted.setBehaviour('planner', {});
  return pair;
}

/** Posts what Codex's log exporter would, to the address that a Session was given. */
async function postConversationCandidate({ argv }, conversation) {
  const attributes = Object.entries({ 'event.name': 'codex.user_prompt', 'conversation.id': conversation }).map(
    ([key, stringValue]) => ({ key, value: { stringValue } }),
  );
  const response = await fetch(/http:\/\/127\.0\.0\.1:\d+\/[\w/-]+/.exec(argv.join(' '))[0], {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ resourceLogs: [{ scopeLogs: [{ logRecords: [{ attributes }] }] }] }),
  });
  return response.status;
}

describe('binding', () => {
  test.each([
    ['logs', { noTitle: true }],
    ['title', { noLogs: true }],
  ])("needs only Codex's %s", async (_, behaviour) => {
    scripted.setBehaviour('planner', behaviour);
    const pair = await createReadyPair(tandem);
    expect(listOpenedConversations(pair)).toEqual([pair.conversation]);
    expect((await tandem.getTimeline(pair.id)).at(-1)).toMatchObject({
      type: 'bound',
      conversation: pair.conversation,
    });
  });

  test("never follows from a file alone, and the thread of Codex's tool call is enough", async () => {
    scripted.setBehaviour('planner', { noLogs: true, noTitle: true });
    const pair = await createPair(tandem);
    await pair.waitUntil(({ state, slots }) => state === 'READY' && slots.planner.activity === 'idle');
    scripted.createConversation({ cwd });

    await pair.runTool('executor', 'status', {}, { CODEX_THREAD_ID: listOpenedConversations(pair)[0] });
    expect((await pair.getTask()).conversation).toMatchObject({ state: 'identifying', id: null });
    await pair.planner.call('status');
    expect((await pair.getTask()).conversation).toMatchObject({ state: 'bound', id: listOpenedConversations(pair)[0] });
  });

  test('gives three Tasks and an outside Codex in one directory each their own, also when reopened in reverse', async () => {
    const { command, args, env } = scripted.agents.codex;
    const [pairs] = await Promise.all([
      Promise.all([1, 2, 3].map(() => createPair(tandem))),
      tandem.createTask({ custom: [`CODEX_HOME='${env.CODEX_HOME}' '${command}' '${args[0]}' Hello`, 'cat'] }),
    ]);
    const bound = (await Promise.all(pairs.map((pair) => pair.waitUntilIdle()))).map(
      ({ conversation }) => conversation.id,
    );
    await Promise.all(pairs.map((pair) => pair.runAction('Close')));

    for (const pair of pairs.toReversed()) await pair.runAction('Resume');
    await Promise.all(pairs.map((pair) => pair.waitUntilIdle()));
    expect(pairs.map(listOpenedConversations)).toEqual(bound.map((id) => [id, id]));
    expect(new Set(bound).size).toBe(3);
  });

  test('stays when a subagent, a title thread and a side chat announce themselves', async () => {
    const pair = await createReadyPair(tandem);
    const subagent = await pair.planner.subagent();
    expect(await pair.planner.call('dispatch', { instruction: 'From below.' }, subagent)).toMatchObject({
      refused: true,
      text: expect.stringContaining('CONVERSATION_MISMATCH'),
    });

    const side = await pair.planner.sideChat();
    expect(await pair.runTool('planner', 'status', {}, { CODEX_THREAD_ID: side })).toMatchObject({ state: 'READY' });
    await pair.planner.resume(pair.conversation);
    expect((await pair.waitUntilIdle()).conversation).toEqual(pair.first.conversation);
    await pair.dispatch();
  });

  test("ignores an earlier Session's word, and the address for logs can only nominate", async () => {
    const pair = await createReadyPair(tandem);
    await pair.runAction('Close');
    await pair.runAction('Resume');
    await pair.waitUntilIdle();
    const [earlier, current] = pair.listLaunches('planner');
    const unrelated = scripted.createConversation({ cwd });

    expect(await postConversationCandidate(earlier, unrelated)).toBe(404);
    const stale = { ...pair.getCredentials('planner', 1), CODEX_THREAD_ID: unrelated };
    expect(await pair.runTool('planner', 'status', {}, stale)).toBe('CLAIMS_STALE');
    const logSecret = /:\d+\/([\w-]+)\/v1\/logs/.exec(current.argv.join(' '))[1];
    expect(await pair.runTool('planner', 'status', {}, { TANDEM_SECRET: logSecret })).toBe('CLAIMS_STALE');
    expect((await pair.getTask()).conversation).toEqual(pair.first.conversation);

    expect(await postConversationCandidate(current, unrelated)).toBe(200);
    await pair.waitUntil(({ conversation }) => conversation.other === unrelated);
  });

  test("that can't work says why, and the Task still dispatches and reviews", async () => {
    scripted.setBehaviour('planner', { records: 'unknown' });
    const pair = await createPair(tandem);
    const task = await pair.waitUntil(
      ({ state, conversation }) => state === 'READY' && conversation.state === 'unavailable',
    );
    expect(task.conversation).toMatchObject({ id: null, because: 'unreadable' });
    expect((await tandem.runCli(['task', 'show', pair.id])).stdout).toContain("in a form that Tandem can't read");

    await pair.dispatch();
    await pair.report();
    expect(await pair.review()).toMatchObject({ status: 'APPROVED' });
    expect((await pair.runAction('Close')).recovery).toBe('askForConversation');
  });
});

describe('a UUID that is given', () => {
  test('is refused for each thing that can be wrong with it, before anything starts or is reserved', async () => {
    const [holder, pair] = [await createReadyPair(tandem), await createUnboundTask()];
    const copy = join(tandem.rootDirectory, 'copy');
    cpSync(cwd, copy, { recursive: true });
    const ambiguous = scripted.createConversation({ cwd });
    scripted.createConversation({ id: ambiguous, cwd: copy });
    const unreadable = scripted.createConversation({ cwd });
    writeFileSync(scripted.findRolloutFile(unreadable), 'not a record\n');

    const cases = [
      ['--last', 'CONVERSATION_INVALID'],
      ['', 'CONVERSATION_INVALID'],
      [holder.conversation.slice(0, 30), 'CONVERSATION_INVALID'],
      [randomUUID(), 'CONVERSATION_NOT_FOUND'],
      [ambiguous, 'CONVERSATION_AMBIGUOUS'],
      [unreadable, 'CONVERSATION_UNREADABLE'],
      [scripted.createConversation({ cwd, kind: 'subagent' }), 'CONVERSATION_NOT_PRIMARY'],
      [scripted.createConversation({ cwd, kind: 'sideChat' }), 'CONVERSATION_NOT_PRIMARY'],
      [scripted.createConversation({ cwd: copy }), 'CONVERSATION_WRONG_PROJECT'],
      [holder.conversation, 'CONVERSATION_TAKEN'],
    ];
    const launches = scripted.listEntries('launch').length;
    for (const [conversation, code] of cases) {
      const errors = [pair.runAction('Resume', { conversation }), tandem.createTask({ conversation })].map(
        getErrorCode,
      );
      expect([conversation, ...(await Promise.all(errors))]).toEqual([conversation, code, code]);
    }
    expect(await pair.getTask()).toMatchObject({ state: 'CLOSED', conversation: { id: null } });
    expect((await api('workspaceTaskList', { show: 'open' })).items).toMatchObject([{ id: holder.id }]);
    expect(scripted.listEntries('launch')).toHaveLength(launches);
  });

  test('is reserved, in capitals and with spaces too, and is bound once it has been seen live', async () => {
    const pair = await createUnboundTask();
    const conversation = scripted.createConversation({ cwd });
    scripted.setBehaviour('planner', { startup: ['loading'] });

    const reopened = await tandem.runCliJson(
      'task',
      'reopen',
      pair.id,
      '--conversation',
      ` ${conversation.toUpperCase()}\n`,
    );
    expect(reopened.conversation).toMatchObject({ state: 'reserved', id: conversation });
    expect(await getErrorCode(pair.runAction('Restart'))).toBe('RESTART_BOUND');
    expect((await pair.runAction('Close')).conversation).toEqual(reopened.conversation);

    scripted.setBehaviour('planner', {});
    await pair.runAction('Resume');
    expect((await pair.waitUntilIdle()).conversation.id).toBe(conversation);
    expect(listOpenedConversations(pair)).toEqual([conversation]);
  });

  test('goes to exactly one of the Tasks that ask for it at once, and gets no role', async () => {
    const pair = await createUnboundTask();
    const conversation = scripted.createConversation({ cwd });

    const attempts = [
      tandem.createTask({ conversation }),
      pair.runAction('Resume', { conversation }),
      tandem.createTask({ conversation }),
    ];
    const codes = await Promise.all(attempts.map(getErrorCode));
    expect(codes.filter((code) => code !== 'not refused')).toEqual(['CONVERSATION_TAKEN', 'CONVERSATION_TAKEN']);
    const { id } = await Promise.any(attempts);
    await tandem.waitUntilIdle(id);
    expect(scripted.listEntries('role', { task: id, slot: 'planner' })).toEqual([]);
  });

  test("must be a bound Task's own, and no evidence can come with it", async () => {
    const pair = await createReadyPair(tandem);
    await pair.runAction('Close');
    const other = scripted.createConversation({ cwd });
    expect(await getCliErrorCode(tandem, 'task', 'reopen', pair.id, '--conversation', other)).toBe(
      'CONVERSATION_MISMATCH',
    );

    const preflightResult = { record: 'valid', taken: false, orphaned: false };
    expect(await getErrorCode(tandem.createTask({ conversation: randomUUID(), preflightResult }))).toBe(
      'CONVERSATION_NOT_FOUND',
    );
  });
});

describe('a saved Conversation', () => {
  test('whose record is gone is refused with what helps, and is never replaced by a blank one', async () => {
    const pair = await createReadyPair(tandem);
    await pair.runAction('Close');
    const file = scripted.findRolloutFile(pair.conversation);
    renameSync(file, join(tandem.rootDirectory, 'aside'));

    const { error } = await tandem.runCliJson('task', 'reopen', pair.id);
    expect(error).toMatchObject({ code: 'CONVERSATION_NOT_FOUND', message: expect.stringMatching(/Reopen.*new Task/) });
    expect(await getErrorCode(pair.runAction('Restart'))).toBe('RESTART_BOUND');
    expect(pair.listLaunches('planner')).toHaveLength(1);

    renameSync(join(tandem.rootDirectory, 'aside'), file);
    const { codex } = scripted.agents;
    tandem.configure({ agents: { codex: { ...codex, env: { ...codex.env, CODEX_HOME: tandem.homeDirectory } } } });
    expect(await getErrorCode(pair.runAction('Resume'))).toBe('CONVERSATION_NOT_FOUND');
    tandem.configure();
    await pair.runAction('Resume');
    await pair.waitUntilIdle();
  });

  test('reopens after each rewind, and its records are left as they are', async () => {
    const pair = await createReadyPair(tandem);
    for (const _ of [1, 2]) {
      await pair.planner.rewind();
      await pair.runAction('Close');
      const record = readFileSync(scripted.findRolloutFile(pair.conversation));
      await pair.runAction('Resume');
      expect((await pair.waitUntilIdle()).conversation).toEqual(pair.first.conversation);
      expect(readFileSync(scripted.findRolloutFile(pair.conversation))).toEqual(record);
    }
  });

  test('that another program has open, or that Codex has archived, is named as the cause', async () => {
    const pair = await createReadyPair(tandem);
    await pair.runAction('Close');
    scripted.archiveConversation(pair.conversation);
    const lock = scripted.holdConversation(pair.conversation);

    await pair.runAction('Resume');
    await pair.waitUntil(({ why }) => why.code === 'conversationArchived');
    await api('slotKeys', { id: pair.id, slot: 'planner', text: '\r' });
    expect(await pair.waitUntil(({ why }) => why.code === 'conversationLocked')).toMatchObject({
      state: 'AWAITING_INPUT',
      conversation: pair.first.conversation,
    });

    lock.release();
    await api('slotKeys', { id: pair.id, slot: 'planner', text: 'r' });
    await pair.waitUntilIdle();
  });

  test('can be attested in the live Session only, which stays on record and decides nothing', async () => {
    const pair = await createReadyPair(tandem);
    const { sessionId, generation } = pair.first.slots.planner;
    const sendAttestation = (changes = {}) =>
      pair.runAction('ConfirmConversation', { conversation: pair.conversation, sessionId, generation, ...changes });

    expect(await getErrorCode(sendAttestation({ generation: 2 }))).toBe('CLAIMS_STALE');
    expect(await getErrorCode(sendAttestation({ sessionId: pair.first.slots.executor.sessionId }))).toBe(
      'CLAIMS_STALE',
    );
    expect(await getErrorCode(sendAttestation({ conversation: randomUUID() }))).toBe('CONVERSATION_MISMATCH');
    expect(await sendAttestation()).toMatchObject({ state: 'READY', conversation: { attested: true } });

    await pair.planner.exit();
    expect((await pair.waitUntil('FAILED')).conversation.attested).toBe(true);
    await pair.runAction('Resume');
    expect((await pair.waitUntilIdle()).conversation.attested).toBe(false);
    expect(await getErrorCode(sendAttestation())).toBe('CLAIMS_STALE');
    expect(await pair.listTimelineTypes()).toContain('attested');
  });
});

describe('another Conversation in the same Session', () => {
  test('holds deliveries while it is only shown, and latches a conflict from its first prompt', async () => {
    const pair = await createReadyPair(tandem);
    const other = await pair.planner.newConversation();
    await pair.waitUntil(({ why }) => why.code === 'otherConversation');

    const said = await pair.runAction('Say', { text: 'For the saved one.' });
    expect(said.deliveries).toMatchObject([{ state: 'queued', waitsFor: { code: 'otherConversation' } }]);
    const dispatchFromThread = (thread) =>
      pair.runTool('planner', 'dispatch', { instruction: 'Work.' }, { CODEX_THREAD_ID: thread });
    expect([await dispatchFromThread(other), await dispatchFromThread(undefined)]).toEqual([
      'CONVERSATION_MISMATCH',
      'CONVERSATION_MISMATCH',
    ]);

    await pair.planner.submit('Hello');
    expect((await pair.waitUntil('FAILED')).conversation).toMatchObject({
      state: 'conflict',
      id: pair.conversation,
      other,
    });
    expect(pair.listPrompts('planner')).toEqual(['Hello']);
  });

  test('blocks dispatch, review, messages, Reopen and Restart, whatever is entered, until the user returns', async () => {
    const pair = await createReadyPair(tandem);
    expect(await getErrorCode(pair.runAction('Return'))).toBe('NO_CONFLICT');
    await pair.dispatch();
    await pair.report();
    await pair.waitForPlannerPrompts(1);
    const other = await pair.planner.fork();
    await pair.waitUntil('FAILED');
    await pair.planner.resume(pair.conversation);

    const { sessionId, generation } = pair.first.slots.planner;
    const blocked = [
      await pair.review(),
      await pair.runTool('planner', 'dispatch', { instruction: 'More.' }),
      await getErrorCode(
        pair.runAction('ConfirmConversation', { conversation: pair.conversation, sessionId, generation }),
      ),
      await getErrorCode(pair.runAction('Restart')),
      await getErrorCode(pair.runAction('Say', { text: 'Return would withdraw this.' })),
      await getCliErrorCode(tandem, 'task', 'reopen', pair.id),
    ];
    expect(new Set(blocked)).toEqual(new Set(['CONVERSATION_CONFLICT']));

    await tandem.runCliJson('task', 'return', pair.id);
    const returned = await pair.waitUntilIdle();
    expect(returned).toMatchObject({ conversation: pair.first.conversation, slots: { executor: { generation: 1 } } });
    expect(isRunning(pair.first.slots.planner.pid)).toBe(false);
    expect(pair.listLaunches('planner')[1].resume).toBe(pair.conversation);
    expect(await tandem.getTimeline(pair.id)).toContainEqual(
      expect.objectContaining({ type: 'returned', conversation: pair.conversation, otherConversation: other }),
    );
    expect(await pair.review()).toMatchObject({ status: 'APPROVED' });
  });

  test('can go on in a new Task, while the closed one keeps its latch and can still return', async () => {
    const pair = await createReadyPair(tandem);
    const other = await pair.planner.resume(scripted.createConversation({ cwd }));
    await pair.waitUntil('FAILED');

    const successor = createPairDriver(tandem, (await tandem.runCliJson('task', 'hand-over', pair.id)).id);
    expect(await successor.waitUntilIdle()).toMatchObject({ cwd, conversation: { id: other } });
    expect(listPids(pair.first).filter(isRunning)).toEqual([]);
    expect(await pair.getTask()).toMatchObject({
      state: 'CLOSED',
      conversation: { state: 'conflict', otherTaskId: successor.id },
      actions: { handOver: { code: 'CONVERSATION_TAKEN' } },
    });
    for (const conversation of [undefined, pair.conversation, other]) {
      expect(await getErrorCode(pair.runAction('Resume', { conversation }))).toBe('CONVERSATION_CONFLICT');
    }
    const title = `${(await tandem.getTask(pair.id)).title} (2)`;
    await expect(pair.runAction('HandOver')).rejects.toMatchObject({
      code: 'CONVERSATION_TAKEN',
      target: { task: { id: successor.id, title } },
    });

    await pair.runAction('Return');
    expect((await pair.waitUntilIdle()).conversation).toEqual(pair.first.conversation);
  });
});

describe("the user's own options for Codex", () => {
  const configureOptions = (...options) => {
    const { codex } = scripted.agents;
    return { agents: { codex: { ...codex, args: [...codex.args, ...options], env: { ...codex.env, OWN: 'yes' } } } };
  };

  test('carry over to Reopen, and Tandem adds nothing but its tools, its title and its log exporter', async () => {
    const own = ['-m', 'some-model', '--sandbox', 'read-only', '-c', 'notify=["beep"]'];
    tandem.configure(configureOptions(...own));
    const pair = await createReadyPair(tandem);
    await pair.runAction('Close');
    await pair.runAction('Resume');
    await pair.waitUntilIdle();

    for (const { argv, env } of pair.listLaunches('planner')) {
      expect(argv.join('\n')).toContain(own.join('\n'));
      expect(env).toMatchObject({ OWN: 'yes', HOME: tandem.homeDirectory, CODEX_HOME: scripted.codexHome });
      const added = argv.filter((word) => !own.includes(word) && !word.startsWith('[Tandem]'));
      const expected =
        /^(--no-daemon|--|resume|[\da-f-]{36}|(mcp_servers\.tandem|tui\.terminal_title|otel\.exporter)\b.*|otel\.\S+=(false|0))$/s;
      expect(added.filter((word) => !expected.test(word))).toEqual([]);
    }
  });

  test.each(['--last', '--cd=/', 'a prompt'])('are refused by name, on saving and at New task: %s', async (option) => {
    const named = { code: 'AGENT_OPTION_REFUSED', message: expect.stringContaining(option.split('=')[0]) };
    await expect(api('settingsSave', configureOptions(option))).rejects.toMatchObject(named);
    tandem.configure(configureOptions(option));
    await expect(tandem.createTask()).rejects.toMatchObject(named);
  });
});
