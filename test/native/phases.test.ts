import { stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { startTandemWithCodex } from '../support/codex-pair.ts';
import { setUpGemini } from '../support/executors.ts';
import { writeFiles } from '../support/temp-directory.ts';

const round = 'round-1';
const INSTRUCTION = 'Add an orders table.';
const CONTINUATION = 'Your last turn ended';

test('the real Codex continues after a usage limit, and the real Gemini CLI after a sign-in error', async () => {
  const { tandem, codex, model } = await startTandemWithCodex('0.183.0');
  const rule = { toolName: 'run_shell_command', commandPrefix: 'workspace-message', decision: 'allow', priority: 100 };
  writeFiles(tandem.homeDirectory, { '.gemini/policies/own.toml': stringify({ rule: [rule] }) });
  const gemini = setUpGemini({ home: tandem.homeDirectory, model: model.url, trusted: [tandem.repository] });
  tandem.configure({ executor: 'gemini', agents: { codex: codex.agent, gemini: gemini.agent }, startupSeconds: 120 });

  const runPlannerTurn = ({ lastUser, step }) => {
    if (lastUser.includes('Store the orders.')) return { error: 'usageLimit', resetsAt: Date.now() + 2000 };
    if (step === 0 && lastUser.includes(CONTINUATION))
      return { tool: 'dispatch', arguments: { instruction: INSTRUCTION } };
    if (step === 0 && lastUser.includes('as done'))
      return { tool: 'finish', arguments: { round, title: 'Store orders', summary: 'Added a table.' } };
    return { text: 'Understood.' };
  };
  const runExecutorTurn = ({ lastUser, step, toolResult }) => {
    if (lastUser.includes(INSTRUCTION)) return { error: 'auth' };
    if (step === 0 && lastUser.includes(CONTINUATION)) return { shell: 'workspace-message status' };
    if (step === 1 && toolResult.includes(INSTRUCTION))
      return { shell: `workspace-message report --round ${round} --status done --summary Done` };
    return { text: 'Understood.' };
  };
  model.script = (turn) => {
    if (turn.tools.length === 0) return { text: 'Understood.' };
    return turn.tools.includes('run_shell_command') ? runExecutorTurn(turn) : runPlannerTurn(turn);
  };

  const { id } = await tandem.createReadyTask();
  await tandem.api('workspaceTaskSay', { id, text: 'Store the orders.' });
  expect(await tandem.waitUntil(id, ({ phase }) => phase === 'limited')).toMatchObject({ limit: { slot: 'planner' } });
  expect(await tandem.waitUntil(id, ({ phase }) => phase === 'blocked')).toMatchObject({
    why: { code: 'signInFailed', slot: 'executor', detail: expect.stringContaining('401') },
  });

  await tandem.runCliJson('task', 'retry', id);
  expect(await tandem.waitUntil(id, ({ phase }) => phase !== 'working')).toMatchObject({
    phase: 'finished',
    result: { title: 'Store orders', summary: 'Added a table.', check: null },
  });
}, 180_000);
