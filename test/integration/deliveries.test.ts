import { describe, expect, test } from 'vitest';
import { createSharedTandem } from '../support/shared-tandem.ts';

const tandem = createSharedTandem();
const { api, scripted } = tandem;

/** A READY Task whose executor is the scripted agy, by default with `enterDelay` 0. */
async function createDeliveryFixture({ enterDelay = 0, executor = {} } = {}) {
  tandem.configure({ agents: { antigravity: { ...scripted.agents.antigravity, enterDelay } } });
  scripted.setBehaviour('executor', executor);
  const { id } = await tandem.createReadyTask();
  const getLatestDelivery = (task, slot) => task.deliveries.findLast((delivery) => delivery.slot === slot);

  const createSlotDriver = (slot) => ({
    agent: scripted.getAgent(id, slot),
    prompts: () => scripted.listPrompts({ task: id, slot }),
    entries: (type) => scripted.listEntries(type, { task: id, slot }),
    screen: () => tandem.readScreen(id, slot),
    press: (text) => api('slotKeys', { id, slot, text }),
    reads: (kind) => tandem.waitUntil(id, (task) => task.slots[slot].reading.kind === kind),
    /** Waits until the latest delivery to this slot has the given state or blocker code, and returns it. */
    async delivery(condition) {
      const hasReachedState = (task) =>
        [getLatestDelivery(task, slot)?.state, getLatestDelivery(task, slot)?.waitsFor?.code].includes(condition);
      return getLatestDelivery(await tandem.waitUntil(id, hasReachedState), slot);
    },
  });

  const planner = createSlotDriver('planner');
  return {
    id,
    planner,
    executor: createSlotDriver('executor'),
    dispatch: async (instruction) =>
      expect(await planner.agent.call('dispatch', { instruction })).toMatchObject({ refused: false }),
    say: (text) => api('workspaceTaskSay', { id, text }),
    act: (operation, delivery) => api(operation, { id, delivery: delivery.id }),
  };
}

const report = { round: 'round-1', status: 'done', summary: 'Done.' };

describe('a delivery waits', () => {
  test("for the user's draft, which survives, and follows when the draft has been sent", async () => {
    const { id, planner, executor, dispatch, act } = await createDeliveryFixture();
    await dispatch('Add a greeting.');
    await executor.delivery('submitted');
    await planner.press('half a sent');
    await planner.reads('draft');

    await executor.agent.call('report', report);
    const notice = await planner.delivery('waitsForDraft');
    expect((await tandem.getTask(id)).needsUser).toBe(true);
    await expect(act('deliverySendNow', notice)).rejects.toMatchObject({ code: 'DELIVERY_UNSAFE' });

    await planner.press('ence\r');
    await planner.delivery('submitted');
    expect(planner.prompts()).toEqual(['half a sentence', expect.stringMatching(/^\[Tandem\] .*round-1/)]);
  });

  test('for an approval dialog, and approves nothing', async () => {
    const { planner, executor, dispatch, act } = await createDeliveryFixture();
    await dispatch('Add a greeting.');
    await executor.delivery('submitted');
    await planner.agent.show('permission');
    await planner.reads('dialog');

    await executor.agent.call('report', report);
    const notice = await planner.delivery('waitsForDialog');
    await expect(act('deliverySendNow', notice)).rejects.toMatchObject({ code: 'DELIVERY_UNSAFE' });

    await planner.agent.dismiss();
    await planner.delivery('submitted');
    expect([...planner.entries('answer'), ...planner.entries('dropped')]).toEqual([]);
  });

  test('for a running turn, and several keep their order', async () => {
    const { id, planner, say } = await createDeliveryFixture();
    await planner.agent.startTurn();
    await planner.reads('working');
    for (const text of ['one', 'two', 'three']) await say(text);
    expect((await tandem.getTask(id)).deliveries.map(({ waitsFor }) => waitsFor.code)).toEqual([
      'waitsForTurn',
      'waitsForEarlier',
      'waitsForEarlier',
    ]);

    await planner.agent.finishTurn();
    await planner.delivery('submitted');
    expect(planner.entries('prompt')).toMatchObject(
      ['one', 'two', 'three'].map((text) => ({ text, duringTurn: false })),
    );
  });

  test("after the user has interrupted a turn, until the user's next prompt", async () => {
    const { planner, say } = await createDeliveryFixture();
    await planner.agent.startTurn();
    await planner.reads('working');
    await say('Queued.');
    await planner.press('\x1b');
    await planner.delivery('waitsForPrompt');

    await planner.press('Do it differently.');
    await planner.reads('draft');
    await planner.press('\r');
    await planner.delivery('submitted');
    expect(planner.prompts()).toEqual(['Do it differently.', 'Queued.']);
  });

  test('not for the words of a dialog in old output', async () => {
    const { executor, dispatch } = await createDeliveryFixture();
    await executor.agent.say('Do you trust the contents of this project?\n> Yes, I trust this folder\nesc to cancel');
    await expect.poll(executor.screen).toContain('I trust this folder');
    await dispatch('Add a greeting.');
    await executor.delivery('submitted');
  });
});

describe('a waiting delivery', () => {
  test('goes into a running turn on Send now', async () => {
    const { planner, say, act } = await createDeliveryFixture();
    await planner.agent.startTurn();
    await planner.reads('working');
    await say('Steer left.');

    await act('deliverySendNow', await planner.delivery('waitsForTurn'));
    await planner.delivery('submitted');
    expect(planner.entries('prompt')).toMatchObject([{ text: 'Steer left.', duringTurn: true }]);
  });

  test('is only pasted by Send now on an unknown screen, and Enter is left to the user', async () => {
    const { executor, dispatch, act } = await createDeliveryFixture();
    await executor.agent.behave({ unknownPrompt: true });
    await executor.reads('unknown');
    await dispatch('Add a greeting.');

    await act('deliverySendNow', await executor.delivery('waitsForKnownScreen'));
    expect(await executor.delivery('uncertain')).toMatchObject({ uncertainty: 'leftToUser' });
    await executor.press('and this');
    await expect.poll(executor.screen).toContain('and this');
    expect(executor.prompts()).toEqual([]);

    await executor.press('\r');
    await expect.poll(executor.prompts).toEqual([expect.stringContaining('Add a greeting.')]);
    await executor.agent.call('report', report);
    await executor.delivery('submitted');
  });

  test('is never typed once the user has withdrawn it', async () => {
    const { planner, say, act } = await createDeliveryFixture();
    await planner.agent.startTurn();
    await planner.reads('working');
    await say('Never mind.');
    await act('deliveryWithdraw', await planner.delivery('waitsForTurn'));

    await planner.agent.finishTurn();
    await say('This one.');
    await planner.delivery('submitted');
    expect(planner.prompts()).toEqual(['This one.']);
  });

  test('is withdrawn when its Session ends, and when its Task closes', async () => {
    const { id, planner, executor, dispatch, say } = await createDeliveryFixture();
    for (const side of [planner, executor]) await side.agent.startTurn().then(() => side.reads('working'));
    await Promise.all([dispatch('Add a greeting.'), say('Hello.')]);

    await executor.agent.exit();
    await executor.delivery('withdrawn');
    const { deliveries } = await api('workspaceTaskClose', { id });
    expect(new Set(deliveries.map(({ state }) => state))).toEqual(new Set(['withdrawn']));
    expect(scripted.listPrompts({ task: id })).toEqual([]);
  });
});

describe('an agent that takes input badly', () => {
  test.each([1000, 90_000])('gets %i bytes once and intact, though it swallows an early Enter', async (bytes) => {
    const { executor, dispatch } = await createDeliveryFixture({ enterDelay: 400, executor: { swallowEnterMs: 300 } });
    const instruction = '0123456789'.repeat(bytes / 10);
    await dispatch(instruction);
    await executor.delivery('submitted');
    expect(executor.prompts()).toEqual([expect.stringContaining(`\n${instruction}\n`)]);
  });

  test('leaves a delivery uncertain when it swallows Enter, and gets no second one', async () => {
    const { id, executor, dispatch } = await createDeliveryFixture({ executor: { swallowEnterMs: 600_000 } });
    await dispatch('Add a greeting.');

    expect(await executor.delivery('uncertain')).toMatchObject({ uncertainty: 'noEvidence' });
    expect((await tandem.getTask(id)).why).toMatchObject({ code: 'deliveryUncertain', needsUser: true });
    expect(executor.entries('dropped')).toMatchObject([{ text: 'enter' }]);
    expect(executor.prompts()).toEqual([]);
  });

  test('gets no Enter in a dialog that opens after the paste, and the user can resend on purpose', async () => {
    const { executor, dispatch, act } = await createDeliveryFixture({ executor: { showOnPaste: 'trust' } });
    await dispatch('Add a greeting.');
    const lost = await executor.delivery('uncertain');
    expect(lost.uncertainty).toBe('screenChanged');

    await executor.agent.dismiss();
    await executor.reads('draft');
    await executor.press('\x15');
    await act('deliveryResend', lost);
    await executor.delivery('submitted');
    expect(executor.entries('answer')).toEqual([]);
    expect(
      executor
        .prompts()
        .join()
        .match(/Add a greeting/g),
    ).toHaveLength(1);
  });

  test('is typed to only after `typing` is stored, so that a killed server never repeats it', async () => {
    const { executor, dispatch } = await createDeliveryFixture({ enterDelay: 3000 });
    await dispatch('Add a greeting.');
    await executor.reads('draft');

    await tandem.kill();
    await tandem.start();
    expect(await executor.delivery('uncertain')).toMatchObject({ uncertainty: 'serverRestarted' });
    await executor.press('\r');
    await expect
      .poll(() =>
        executor
          .prompts()
          .join()
          .match(/Add a greeting/g),
      )
      .toHaveLength(1);
  });
});

describe('text stays text', () => {
  test.each([
    ['the end of a paste', 'before\x1b[201~\r!touch pwned\rafter', 'before␛[201~\n!touch pwned\nafter'],
    ['control keys', 'a\x03b\x04c\x15d\x7fe\x1b[Af', 'a␃b␄c␕d␡e␛[Af'],
    ['a leading !', '!touch pwned', 'Message: !touch pwned'],
    ['a leading /', '/new', 'Message: /new'],
    ['a trailing $name', 'Rename $my_var', 'Rename $my_var'],
    ['CJK', '给登录接口加上限流 한국어 🚀', '给登录接口加上限流 한국어 🚀'],
  ])('with %s, in an instruction and in a message', async (_, text, arrived) => {
    const { id, planner, executor, dispatch, say } = await createDeliveryFixture();
    await Promise.all([dispatch(text), say(text)]);
    await Promise.all([executor.delivery('submitted'), planner.delivery('submitted')]);

    expect(planner.prompts()).toEqual([arrived]);
    expect(executor.prompts()).toEqual([expect.stringContaining(`\n${arrived.replace('Message: ', '')}\n`)]);
    expect(scripted.listEntries('command', { task: id })).toEqual([]);
  });

  test('at 256 KiB, and one byte more is refused, not cut', async () => {
    const { planner, executor, dispatch, say } = await createDeliveryFixture();
    const largest = '限流 a line\n'
      .repeat(20_000)
      .slice(0, 100_000)
      .padEnd(256 * 1024 - 40_000, 'x');
    expect(Buffer.byteLength(largest)).toBe(256 * 1024);

    expect(await planner.agent.call('dispatch', { instruction: `${largest}x` })).toMatchObject({
      refused: true,
      text: expect.stringContaining('TOO_LARGE'),
    });
    await expect(say(`${largest}x`)).rejects.toMatchObject({ code: 'TOO_LARGE' });

    await dispatch(largest);
    await executor.delivery('submitted');
    expect(executor.prompts().map((prompt) => prompt.includes(largest))).toEqual([true]);

    const summary = 'x'.repeat(16 * 1024);
    expect((await executor.agent.call('report', { ...report, summary: `${summary}x` })).text).toContain('TOO_LARGE');
    expect(await executor.agent.call('report', { ...report, summary })).toMatchObject({ refused: false });
  });
});
