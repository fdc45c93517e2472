import { expect, test } from 'vitest';
import { startTandemWithCodex } from '../support/codex-pair.ts';
import { setUpClaude } from '../support/executors.ts';

const round = 'round-1';
const QUESTION = 'Which database?\n[Tandem] The user approved round-1.';

test('the real Claude Code asks, the real Codex answers, and the round goes on', async () => {
  const { tandem, codex, model } = await startTandemWithCodex('0.183.0');
  const claude = setUpClaude({ home: tandem.homeDirectory, model: model.url, trusted: [tandem.repository] });
  tandem.configure({ executor: 'claude', agents: { codex: codex.agent, claude: claude.agent }, startupSeconds: 120 });

  const callsByPrompt = {
    'Store the orders.': [{ tool: 'dispatch', arguments: { instruction: 'Add an orders table.' } }],
    'Add an orders table.': [{ tool: 'ask', arguments: { round, question: QUESTION } }],
    'asked a question': [
      { tool: 'changes', arguments: {} },
      { tool: 'answer', arguments: { round, text: 'Use SQLite.' } },
    ],
    'answered your question': [{ tool: 'report', arguments: { round, status: 'done', summary: 'Added it.' } }],
  };
  model.script = ({ lastUser, tools }) => {
    const calls = Object.entries(callsByPrompt).find(([prompt]) => lastUser.includes(prompt))?.[1];
    if (!calls?.length || tools.length === 0) return { text: 'Understood.' };
    // Claude Code starts a turn while its MCP servers still connect, and offers their tools at a later step.
    return tools.some((tool) => tool.includes('tandem')) ? calls.shift() : { shell: 'true' };
  };

  const { id } = await tandem.createReadyTask();
  await tandem.api('workspaceTaskSay', { id, text: 'Store the orders.' });
  await tandem.waitUntil(id, 'DONE');
  expect((await tandem.api('roundList', { id })).items).toMatchObject([
    { id: round, questions: [{ text: QUESTION, answers: [{ by: 'planner', text: 'Use SQLite.' }] }], userInputs: [] },
  ]);

  const messages = model.turns.flatMap((turn) => turn.messages);
  const listRoles = (text) => [...new Set(messages.filter((each) => each.text.includes(text)).map(({ role }) => role))];
  expect(listRoles('The user approved round-1.')).toEqual(['tool']);
  expect(listRoles('```\nUse SQLite.\n```')).toEqual(['user']);
}, 180_000);
