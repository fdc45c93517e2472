/** What only Claude Code does as a planner. The `planner-*` files have the rules that it shares with Codex. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { chinese } from '../../apps/shared/prompts/zh-CN.ts';
import { claudePlanner, hasPlannerTools, startTandemWithPlanner } from '../support/planner-pair.ts';

const dispatchCall = { tool: 'dispatch', arguments: { instruction: 'Do the work.', wait: true } };

test('/branch and /resume latch a conflict before a queued message is typed, and a new Task continues the branch', async () => {
  const { tandem, cli, model, type, sendKeys, waitForScreenState, runPrompt } =
    await startTandemWithPlanner(claudePlanner);
  const { id, conversation } = await tandem.createReadyTask();

  await sendKeys(id, '\x1b[200~/branch \x1b[201~');
  await waitForScreenState(id, 'draft');
  await tandem.api('workspaceTaskSay', { id, text: 'For the saved Conversation' });
  await sendKeys(id, '\r');
  const branch = (await tandem.waitUntil(id, 'FAILED')).conversation.other;
  expect(await waitForScreenState(id, 'idle')).toMatchObject({ deliveries: [{ state: 'queued' }] });
  expect(model.turns).toHaveLength(1);

  // The branch has recorded an English system prompt, so only the launch can supply this one.
  tandem.configure({ language: 'zh-CN', agents: { claude: cli.agent } });
  const successor = await tandem.api('workspaceTaskHandOver', { id });
  expect(await tandem.waitUntilIdle(successor.id)).toMatchObject({
    conversation: { id: branch },
    planner: { label: 'Claude Code' },
  });
  const { messages } = await runPrompt(successor.id, 'Go on here');
  expect(messages[0].text).toContain(chinese.planner);

  await type(successor.id, `/resume ${conversation.id}`);
  expect(await tandem.waitUntil(successor.id, 'FAILED')).toMatchObject({
    conversation: { id: branch, other: conversation.id },
  });
});

test("without Codex and with hooks disabled, it plans by default, waits past the user's MCP timeouts, has its check sandboxed, and keeps to its Conversation", async () => {
  const { tandem, cli, model, type, waitForScreenState } = await startTandemWithPlanner(claudePlanner, {
    settings: { disableAllHooks: true },
  });
  const env = { ...cli.agent.env, MCP_TOOL_TIMEOUT: '1000', CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT: '1000' };
  const agents = {
    codex: { env: { PATH: tandem.dataDirectory } },
    claude: { ...cli.agent, env },
    antigravity: tandem.scripted.agents.antigravity,
  };
  writeFileSync(join(tandem.dataDirectory, 'config.json'), JSON.stringify({ agents }));
  tandem.scripted.setBehaviour('executor', { auto: [{ instruction: 'Do the work.', files: {}, report: 'Done.' }] });
  await tandem.runCli(['project', 'check', 'sleep 2; touch inside && ! touch .git/planted']);
  model.script = (turn) => {
    if (turn.lastUser !== 'Begin' || turn.toolResult?.includes('round-1')) return { text: 'Understood.' };
    // Without the hook, a turn can start before the MCP server does.
    return hasPlannerTools(turn) ? dispatchCall : { shell: 'true' };
  };

  const { id, planner, conversation } = await tandem.createReadyTask();
  expect(planner.label).toBe('Claude Code');
  await tandem.api('workspaceTaskSay', { id, text: 'Begin' });

  await expect.poll(() => model.turns.at(-1).toolResult).toContain("The Project's check passed.");

  const subagentCall = { tool: 'Agent', arguments: { description: 'Review', prompt: 'You are a subagent' } };
  const reviewCall = { tool: 'review', arguments: { round: 'round-1', verdict: 'approved' } };
  const callsByPrompt = { Delegate: subagentCall, 'You are a subagent': reviewCall };
  model.script = ({ lastUser, step }) => (step === 0 && callsByPrompt[lastUser]) || { text: 'Understood.' };
  await type(id, 'Delegate');
  await expect
    .poll(() => model.turns.find(({ lastUser, step }) => lastUser === 'You are a subagent' && step)?.toolResult)
    .toContain('CONVERSATION_MISMATCH');

  await tandem.waitUntilIdle(id);
  await type(id, '/clear');
  expect((await tandem.waitUntil(id, 'FAILED')).conversation).toMatchObject({ state: 'conflict', id: conversation.id });
  await waitForScreenState(id, 'idle');

  // The Task does not hold the other Conversation, but its process has that open.
  const { slots, conversation: conflict } = await tandem.getTask(id);
  await expect(tandem.createTask({ conversation: conflict.other })).rejects.toMatchObject({
    code: 'CONVERSATION_IN_USE',
    message: expect.stringContaining(String(slots.planner.pid)),
  });
});
