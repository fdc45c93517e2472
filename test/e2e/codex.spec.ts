import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startModelStub } from '../../fixtures/model/stub.ts';
import type { ModelResponse } from '../../fixtures/model/turn.ts';
import {
  getButton,
  expect,
  openPanel,
  getPane,
  getScreen,
  getStateBadge,
  test,
  typeLine,
  getWhyLine,
} from '../support/browser.ts';
import { codexVersions, setUpCodex } from '../support/codex.ts';
import { isRunning } from '../support/host.ts';
import { runGit } from '../support/temp-directory.ts';

const createToolCall = (tool: string, input = {}) => ({ tool, arguments: input });

/** The model's responses, one per request, keyed by a substring of the prompt. */
const plans: Record<string, ModelResponse[]> = {
  'Greet the user': [createToolCall('dispatch', { instruction: 'Add hello.txt.' })],
  'Add hello.txt.': [
    { shell: 'echo helo > hello.txt' },
    createToolCall('report', { round: 'round-1', status: 'done', summary: 'Added it.' }),
  ],
  'round-1 as done': [
    createToolCall('review', { round: 'round-1', verdict: 'changes-requested', summary: 'It is misspelled.' }),
    createToolCall('dispatch', { instruction: 'Fix the spelling.' }),
  ],
  'Fix the spelling.': [
    { shell: 'echo hello > hello.txt' },
    createToolCall('report', { round: 'round-2', status: 'done', summary: 'Fixed it.' }),
  ],
  'round-2 as done': [
    createToolCall('review', { round: 'round-2', verdict: 'approved' }),
    { text: 'The greeting is in.' },
  ],
  'What did we do': [{ text: 'We added a greeting.' }],
};

test('with the real Codex in both slots, clicks and typing plan, execute, review, close and reopen a Task', async ({
  page,
  tandem,
}) => {
  const model = await startModelStub(
    ({ lastUser, step }) =>
      Object.entries(plans).find(([words]) => lastUser.includes(words))?.[1][step] ?? { text: 'Understood.' },
  );
  const home = join(tandem.rootDirectory, 'codex-user');
  const codex = setUpCodex({ version: codexVersions[0], home, model: model.url, trusted: [tandem.repository] });
  tandem.configure({ agents: { codex: codex.agent } });

  async function submitPrompt(text: string) {
    await expect(getPane(page, 'planner')).toContainText('Codex · planner · idle');
    await typeLine(page, 'planner', text);
    // Codex treats rapid keystrokes as a paste, and an Enter right after them as part of that paste.
    const isPromptSent = async () => {
      if (model.turns.some(({ lastUser }) => lastUser.trim() === text)) return true;
      await page.keyboard.press('Enter');
      return false;
    };
    await expect.poll(isPromptSent, { intervals: [500] }).toBe(true);
  }

  try {
    await page.goto(tandem.link);
    await getButton(page, 'New task').click();
    await page.getByLabel('Executor', { exact: true }).selectOption('codex');
    await getButton(page, 'Start').click();
    await expect(getStateBadge(page)).toHaveText('Ready');
    await expect(getButton(page, 'Conversation saved')).toBeVisible();
    await expect(getScreen(page, 'planner')).toContainText('Understood.');

    await submitPrompt('Greet the user');
    await expect(getWhyLine(page)).toContainText('round-2 · Approved');
    await expect(getScreen(page, 'planner')).toContainText('The greeting is in.');
    await expect(await openPanel(page, 'Timeline')).toContainText(/round-1 · Changes requested.*It is misspelled\./);
    expect(readFileSync(join(tandem.repository, 'hello.txt'), 'utf8')).toBe('hello\n');
    expect(runGit(tandem.repository, 'status', '--porcelain', '--ignored')).toBe('?? hello.txt\n');

    const { id, conversation, round, revision, slots } = await tandem.getTask(page.url().split('/').at(-1)!);
    await getButton(page, 'Close Task').click();
    await getButton(page, 'Close').click();
    await expect(getStateBadge(page)).toHaveText('Closed');
    expect(Object.values(slots).filter(({ pid }) => isRunning(pid!))).toEqual([]);

    const listPlannerTurns = () => model.turns.filter(({ tools }) => tools.some((tool) => tool.endsWith('dispatch')));
    const turnsBefore = listPlannerTurns().length;
    await getButton(page, 'Reopen').click();
    await expect(getStateBadge(page)).toHaveText('Ready');
    expect(await tandem.getTask(id)).toMatchObject({ conversation, round, revision });

    await submitPrompt('What did we do');
    await expect(getScreen(page, 'planner')).toContainText('We added a greeting.');
    const [next, ...overrides] = listPlannerTurns().slice(turnsBefore);
    expect(overrides).toEqual([]);
    expect(next.messages).toContainEqual({ role: 'user', text: expect.stringContaining('Greet the user') });
  } finally {
    await model.close();
  }
});
