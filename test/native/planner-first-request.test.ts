import { globSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import {
  hasPlannerRole,
  hasPlannerTools,
  listUserPrompts,
  latestPlanners,
  startTandemWithPlanner,
} from '../support/planner-pair.ts';

const FIRST_REQUEST = 'Plan the rate limit';

function listConversationTitles(codexHome: string) {
  using database = new DatabaseSync(join(codexHome, globSync('state_*.sqlite', { cwd: codexHome })[0]), {
    readOnly: true,
  });
  return database
    .prepare('SELECT title FROM threads')
    .all()
    .map(({ title }) => title);
}

test.each(latestPlanners)(
  '$agent $version gets the first request, the role and the tools in one model request, after a Close at the trust screen',
  async (planner) => {
    const { tandem, cli, model, acceptTrust } = await startTandemWithPlanner(planner, { trusted: false });
    // In a worktree, Claude Code words its trust screen differently.
    const { id } = await tandem.createTask({ prompt: FIRST_REQUEST, worktree: planner.agent === 'claude' });
    const waitForTrustScreen = () => tandem.waitUntil(id, ({ why }) => why.code === 'trust');
    await waitForTrustScreen();
    await tandem.api('workspaceTaskClose', { id });
    await tandem.api('workspaceTaskRestart', { id });
    await waitForTrustScreen();
    await acceptTrust(id);
    await tandem.waitUntil(id, ({ conversation }) => conversation.state === 'bound');
    await expect.poll(() => model.turns).toHaveLength(1);
    expect([hasPlannerRole(model.turns[0]), hasPlannerTools(model.turns[0])]).toEqual([true, true]);

    await tandem.api('workspaceTaskSay', { id, text: 'And a test' });
    await expect.poll(() => model.turns).toHaveLength(2);
    expect(listUserPrompts(model.turns[1]).slice(-2)).toEqual([
      expect.stringMatching(/^Plan the rate limit\n\n\[Tandem\] [^]*The executor is `antigravity`/),
      'And a test',
    ]);
    const conversations = await tandem.runCliJson('conversations', (await tandem.getTask(id)).cwd);
    expect(conversations).toMatchObject([{ agent: planner.agent, taskId: id }]);
    if (planner.agent === 'codex')
      expect(listConversationTitles(cli.codexHome)).toEqual([expect.stringMatching(/^Plan the rate limit/)]);
  },
);
