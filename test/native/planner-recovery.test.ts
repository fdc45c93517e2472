import { expect, test } from 'vitest';
import {
  hasPlannerRole,
  listUserPrompts,
  latestPlanners,
  startTandemWithPlanner,
  unwrapPaste,
} from '../support/planner-pair.ts';

const subagentCalls = {
  codex: { tool: 'spawn_agent', arguments: { message: 'You are a subagent' } },
  claude: { tool: 'Agent', arguments: { description: 'Dispatch', prompt: 'You are a subagent' } },
};

test.for(latestPlanners)(
  '$agent $version waits at its trust screen, latches a conflict for a new Conversation but not for a subagent, and keeps its role',
  async (planner) => {
    const pair = await startTandemWithPlanner(planner, { trusted: false });
    const { tandem, model, setResponses, sendKeys, waitForScreenText, waitForScreenState, type, runPrompt } = pair;

    const { id } = await tandem.createTask({ prompt: 'Remember the word marmalade' });
    expect(await tandem.waitUntil(id, 'AWAITING_INPUT')).toMatchObject({ why: { code: 'trust', slot: 'planner' } });
    expect(model.turns).toEqual([]);

    await pair.acceptTrust(id);
    await waitForScreenText(id, 'Understood');
    const { conversation } = await tandem.waitUntilIdle(id);
    expect(model.turns.map(({ lastUser }) => unwrapPaste(lastUser))).toEqual([
      expect.stringMatching(/^Remember the word marmalade/),
    ]);

    setResponses('Delegate', subagentCalls[planner.agent]);
    setResponses('You are a subagent', { tool: 'dispatch', arguments: { instruction: 'From a subagent.' } });
    await runPrompt(id, 'Delegate');
    const findSubagentResult = () =>
      model.turns.find((turn) => turn.lastUser === 'You are a subagent' && turn.step)?.toolResult;
    await expect.poll(findSubagentResult).toMatch(/CONVERSATION_(MISMATCH|NOT_PRIMARY)/);
    expect(await tandem.waitUntilIdle(id)).toMatchObject({ conversation, round: null });

    if (planner.agent === 'codex') {
      await type(id, '/new');
      await waitForScreenText(id, 'Where should the new conversation run?');
      await sendKeys(id, '\r');
      await tandem.waitUntil(id, ({ concerns }) => concerns.some(({ code }) => code === 'otherConversation'));
    } else {
      await type(id, '/clear');
      await tandem.waitUntil(id, 'FAILED');
    }
    await waitForScreenState(id, 'idle');
    setResponses('Something else', { tool: 'dispatch', arguments: { instruction: 'From another Conversation.' } });
    await runPrompt(id, 'Something else');
    expect(model.turns.at(-1).toolResult).toContain('CONVERSATION_CONFLICT');

    const latched = await tandem.waitUntil(id, 'FAILED');
    expect(latched).toMatchObject({ conversation: { state: 'conflict', id: conversation.id }, round: null });
    expect(await tandem.runCliJson('conversations')).toMatchObject([
      { id: latched.conversation.other, taskId: null },
      { id: conversation.id, taskId: id },
    ]);
    const label = { codex: 'Codex', claude: 'Claude Code' }[planner.agent];
    expect(await tandem.runCliJson('task', 'reopen', id)).toMatchObject({
      error: { code: 'CONVERSATION_CONFLICT', message: expect.stringMatching(`^${label} switched`) },
    });

    await tandem.runCliJson('task', 'return', id);
    expect(await tandem.waitUntilIdle(id)).toMatchObject({ conversation });
    const history = listUserPrompts(await runPrompt(id, 'Which word'));
    expect(history.join()).toContain('Remember the word marmalade');
    expect(history).not.toContain('Something else');

    await type(id, '/compact');
    await waitForScreenText(id, /compacted/i);
    const request = await runPrompt(id, 'After the compaction');
    expect(hasPlannerRole(request)).toBe(true);
    expect(await tandem.getTask(id)).toMatchObject({ state: 'READY', conversation });
  },
);
