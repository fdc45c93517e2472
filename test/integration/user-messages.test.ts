import { describe, expect, test } from 'vitest';
import { createPair, createReadyPair } from '../support/pair.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';

const tandem = createSharedTandem();
const { api, scripted } = tandem;

const NOTE = 'Keep the old endpoint.\n保留旧接口。';

async function startPlannerTurn(pair) {
  await pair.planner.startTurn();
  await pair.waitUntil(({ slots }) => slots.planner.activity === 'working');
}

/** A Task whose planner is in the turn in which it reviews round-1. */
async function createReviewingPair() {
  const pair = await createReadyPair(tandem);
  await pair.dispatch();
  await pair.report();
  await pair.waitForPlannerPrompts(1);
  await startPlannerTurn(pair);
  return pair;
}

async function createPairWithQueuedMessage() {
  const pair = await createReadyPair(tandem);
  await startPlannerTurn(pair);
  await pair.runAction('Say', { text: NOTE });
  return pair;
}

const submitVerdict = ({ id }, verdict, summary = NOTE) =>
  api('roundReview', { id, round: 'round-1', verdict, summary });
const dispatchNextRound = (pair) => pair.planner.call('dispatch', { instruction: 'Go on.' });

async function listNoteEvents({ id }) {
  const events = (await tandem.getTimeline(id)).filter(({ text }) => text === NOTE);
  return events.map(({ type, withdrawn }) => (withdrawn ? `${type} (withdrawn)` : type));
}

async function waitForOffer(pair) {
  const { why, needsUser } = await pair.waitUntil(
    ({ state, why }) => state === 'READY' && why.code === 'messageUnsent',
  );
  expect(needsUser).toBe(true);
  return why.delivery;
}

describe("the user's note on a round", () => {
  test.each(['request-changes', 'approve', 'cancel'])(
    'is typed to the planner before it can open the next round: %s',
    async (command) => {
      const pair = await createReviewingPair();
      await tandem.runCliJson('task', command, pair.id, NOTE);

      await pair.planner.call('review', { round: 'round-1', verdict: 'changes-requested' });
      expect(await dispatchNextRound(pair)).toMatchObject({
        refused: true,
        text: expect.stringMatching(/USER_NOTE_UNREAD.*End your turn/),
      });
      expect((await pair.getTask()).round.id).toBe('round-1');

      await pair.planner.finishTurn();
      expect((await pair.waitForPlannerPrompts(2))[1]).toMatch(
        new RegExp(`^\\[Tandem\\] The user .* round-1\\..*\\n${NOTE}$`, 's'),
      );
      expect(await dispatchNextRound(pair)).toMatchObject({ refused: false });
      expect((await pair.getTask()).deliveries.filter(({ slot }) => slot === 'planner')).toHaveLength(2);
    },
  );

  test('is delivered once when the planner gave the same verdict first, also after its next dispatch', async () => {
    const pair = await createReviewingPair();
    await pair.review('changes-requested');
    await dispatchNextRound(pair);
    const { revision } = await pair.getTask();

    await submitVerdict(pair, 'changes-requested');
    await submitVerdict(pair, 'changes-requested');
    const task = await submitVerdict(pair, 'changes-requested', ' ');
    expect(task.revision).toBe(revision);
    expect(task.deliveries.filter(({ kind }) => kind === 'message')).toHaveLength(1);

    await pair.planner.finishTurn();
    expect((await pair.waitForPlannerPrompts(2))[1]).toContain(NOTE);
    expect(await listNoteEvents(pair)).toEqual(['message']);
  });

  test("is returned with the planner's verdict when that is the opposite one", async () => {
    const pair = await createReviewingPair();
    await pair.review('approved', { summary: 'The tests pass' });

    for (const isNextRoundOpen of [false, true]) {
      if (isNextRoundOpen) await dispatchNextRound(pair);
      const { code, stderr } = await tandem.runCli(['task', 'request-changes', pair.id, NOTE]);
      expect(code).toBe(1);
      expect(stderr).toContain('The planner already approved round-1: "The tests pass".');
      expect(stderr).toContain(`sends it as a message:\n${NOTE}`);
    }
    await expect(submitVerdict(pair, 'changes-requested')).rejects.toMatchObject({
      code: 'ROUND_STALE',
      message: expect.stringContaining('The planner already approved round-1'),
    });
  });

  test('is offered again when the planner was down, and blocks a dispatch until it is dismissed', async () => {
    const pair = await createReviewingPair();
    await pair.planner.exit();
    await pair.waitUntil('FAILED');
    await submitVerdict(pair, 'changes-requested');
    await pair.runAction('Resume');
    const delivery = await waitForOffer(pair);
    expect(await dispatchNextRound(pair)).toMatchObject({ refused: true });

    await api('deliveryWithdraw', { id: pair.id, delivery });
    expect((await pair.waitForPlannerPrompts(2))[1]).toContain('Dispatch again');
    expect(await dispatchNextRound(pair)).toMatchObject({ refused: false });
  });
});

describe('a message that was not typed', () => {
  const sessionEndings = {
    Close: (pair) => pair.runAction('Close'),
    "the planner's exit": (pair) => pair.planner.exit().then(() => pair.waitUntil('FAILED')),
  };

  test.each(Object.keys(sessionEndings))('is offered again after %s, and only the user resends it', async (ending) => {
    const pair = await createPairWithQueuedMessage();
    await sessionEndings[ending](pair);
    await tandem.kill();
    await tandem.start();
    await pair.runAction('Resume');
    const delivery = await waitForOffer(pair);
    expect(pair.listPrompts('planner')).toEqual([]);
    expect((await tandem.runCli(['task', 'show', pair.id])).stdout).toContain(
      `tandem task resend ${pair.id} ${delivery}`,
    );

    await tandem.runCliJson('task', 'resend', pair.id, delivery);
    expect(await pair.waitForPlannerPrompts(1)).toEqual([NOTE]);
    expect((await pair.getTask()).needsUser).toBe(false);
    expect(await listNoteEvents(pair)).toEqual(['message (withdrawn)', 'messageWithdrawn', 'messageResent']);
  });

  test('is offered again if it is the first request, and is then typed with the role', async () => {
    scripted.setBehaviour('planner', { startup: ['trust'] });
    const pair = await createPair(tandem, { prompt: NOTE });
    await pair.waitUntil('AWAITING_INPUT');
    await pair.runAction('Pause');
    await api('slotKeys', { id: pair.id, slot: 'planner', text: '\r' });
    await pair.waitUntil('READY');
    await api('slotKeys', { id: pair.id, slot: 'planner', text: '\x1b[200~Hello\x1b[201~\r' });
    await pair.waitUntil(({ conversation }) => conversation.state === 'bound');
    await pair.runAction('Close');
    scripted.setBehaviour('planner', {});
    await pair.runAction('Resume');
    await pair.runAction('Unpause');

    await api('deliveryResend', { id: pair.id, delivery: await waitForOffer(pair) });
    expect(await pair.waitForPlannerPrompts(2)).toEqual(['Hello', NOTE]);
    expect(scripted.listEntries('role', { task: pair.id, slot: 'planner' })).toMatchObject([{ generation: 2 }]);
    expect(await listNoteEvents(pair)).toEqual(['created (withdrawn)', 'messageWithdrawn', 'messageResent']);
  });

  test('is offered again after Restart Pair, which itself sends the first request', async () => {
    scripted.setBehaviour('planner', { startup: ['trust'] });
    const pair = await createPair(tandem, { prompt: 'The first request.' });
    await pair.runAction('Say', { text: NOTE });
    await pair.waitUntil('AWAITING_INPUT');
    scripted.setBehaviour('planner', {});
    await pair.runAction('Restart');

    const delivery = await waitForOffer(pair);
    expect(await pair.waitForPlannerPrompts(1)).toEqual(['The first request.']);
    expect(await api('deliveryText', { id: pair.id, delivery })).toEqual({ text: NOTE });
    expect((await api('deliveryWithdraw', { id: pair.id, delivery })).needsUser).toBe(false);
  });

  test('is shown as withdrawn, and is not offered again, when the user withdrew it', async () => {
    const pair = await createPairWithQueuedMessage();
    await api('deliveryWithdraw', { id: pair.id, delivery: (await pair.getTask()).why.delivery });
    await pair.runAction('Close');
    await pair.runAction('Resume');

    expect((await pair.waitUntilIdle()).concerns).toEqual([]);
    expect((await tandem.runCli(['task', 'timeline', pair.id])).stdout).toContain('message planner (text withdrawn)');
  });
});
