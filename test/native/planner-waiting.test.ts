import { describe, expect, it } from 'vitest';
import { planners, startTandemWithPlanner, unwrapPaste } from '../support/planner-pair.ts';
import { followPlannerRole, threeRounds } from '../support/role-following-model.ts';

describe.each(planners)('$agent $version as a planner that waits', (planner) => {
  it('needs five requests for three rounds, and hears of an outcome once after a prompt or Escape', async () => {
    const { tandem, model, sendKeys, type, waitForScreenText, waitForScreenState } =
      await startTandemWithPlanner(planner);
    model.script = followPlannerRole;
    tandem.scripted.setBehaviour('executor', { auto: threeRounds });
    const { id } = await tandem.createTask({ prompt: 'Write the work file.' });
    await tandem.waitUntil(id, ({ phase, slots }) => phase === 'finished' && slots.planner.activity === 'idle');
    expect(model.turns).toHaveLength(5);
    expect(unwrapPaste(model.turns[0].lastUser)).toMatch(/^Write the work file\.\n\n\[Tandem\] /);
    await expect.poll(async () => (await tandem.getTask(id)).usage.planner).toEqual(model.getUsageTotals());

    const executor = tandem.scripted.getAgent(id, 'executor');
    await executor.behave({ auto: false });
    model.script = ({ lastUser, step }) =>
      lastUser.startsWith('Go on') && step === 0
        ? { tool: 'dispatch', arguments: { instruction: 'Take your time.', wait: true } }
        : { text: 'Understood.' };
    const listMessages = (text: string) => model.turns.at(-1).messages.filter((each) => each.text.includes(text));

    async function dispatchAndWait() {
      await type(id, 'Go on');
      await tandem.waitUntil(
        id,
        ({ slots, round }) => slots.planner.activity === 'waiting' && round.delivery === 'submitted',
      );
    }
    const failRound = (round: string) => executor.call('report', { round, status: 'failed' });
    async function expectOneNotice(round: string) {
      await expect.poll(() => listMessages(`reported ${round} as failed`)).toMatchObject([{ role: 'user' }]);
      await tandem.waitUntilIdle(id);
    }

    // Enter adds the prompt to the running turn, and Tab in Codex queues it for the next.
    for (const [key, round] of [
      ['\r', 'round-4'],
      [planner.agent === 'codex' ? '\t' : '\r', 'round-5'],
    ]) {
      const prompt = `How far along is ${round}?`;
      await dispatchAndWait();
      await sendKeys(id, `\x1b[200~${prompt} \x1b[201~`);
      await waitForScreenText(id, prompt);
      await sendKeys(id, key);
      await expect.poll(() => model.turns.at(-1).lastUser).toContain(prompt);
      await failRound(round);
      await expectOneNotice(round);
    }

    await dispatchAndWait();
    await sendKeys(id, 'A draft');
    await waitForScreenText(id, 'A draft');
    await waitForScreenState(id, 'draft');
    await sendKeys(id, '\x1b');
    await tandem.waitUntil(id, ({ slots }) => !slots.planner.reading.duringTurn);
    await sendKeys(id, '\x15');
    await waitForScreenState(id, 'idle');
    await failRound('round-6');
    await tandem.waitUntil(id, ({ concerns }) => concerns.some(({ code }) => code === 'waitsForPrompt'));
    await tandem.api('workspaceTaskSay', { id, text: 'I am back' });
    await expectOneNotice('round-6');
    expect(model.turns.at(-2).lastUser).toBe('I am back');
  });
});
