import { expect, onTestFinished, test } from 'vitest';
import type { ModelResponse, Script, Turn } from '../../fixtures/model/turn.ts';
import { addRemote, startGitHub } from '../support/github.ts';
import { hasPlannerTools, latestPlanners, listUserPrompts, startTandemWithPlanner } from '../support/planner-pair.ts';
import { runGit } from '../support/temp-directory.ts';

const GOAL = 'Add a rate limit to the login route';
const RESULT = { title: 'Limit login attempts', summary: 'Ten attempts a minute, with documentation.' };
const CHECK = 'test -f README.md';
const subtasks = [
  { title: 'Limiter', instruction: 'Write limiter.txt.' },
  { title: 'Documentation', instruction: 'Write manual.txt.' },
];

/** Acts on tool results alone, in any order of the reports, and names the last round in `finish` as its role says. */
function createPlannerScript(): Script {
  const reportedRounds: string[] = [];
  return ({ toolResult }) => {
    if (toolResult === undefined) return { tool: 'delegate', arguments: { subtasks, wait: true } };
    if (toolResult.includes('No subtask is open'))
      return { tool: 'finish', arguments: { ...RESULT, round: 'subtask-2.round-1' } };
    reportedRounds.push(...(toolResult.match(/subtask-\d\.round-1(?= is reported as done)/g) ?? []));
    const round = reportedRounds.shift();
    if (!round) return { text: 'The rate limit is in place.' };
    return { tool: 'review', arguments: { round, verdict: 'approved', wait: reportedRounds.length === 0 } };
  };
}

/** The second subtask's first request is refused with a usage limit. */
function runExecutorTurn(turn: Turn): ModelResponse {
  const { lastUser, step } = turn;
  const fileName = /Write (\w+\.txt)/.exec(listUserPrompts(turn).join('\n'))?.[1];
  if (!fileName) return { text: 'Understood.' };
  if (lastUser.includes(subtasks[1].instruction)) return { error: 'usageLimit', resetsAt: Date.now() + 2000 };
  if (step === 0) return { shell: `echo ten > ${fileName}` };
  if (step > 1) return { text: 'Reported.' };
  return { tool: 'report', arguments: { round: 'round-1', status: 'done', summary: `Wrote ${fileName}.` } };
}

test('`tandem run --worktree --pr` takes a goal through two subtasks and a usage limit to a pull request', async () => {
  const github = await startGitHub();
  onTestFinished(() => github.close());
  const { tandem, model, listTurns } = await startTandemWithPlanner(latestPlanners[0], { executor: 'codex' });
  const runPlannerTurn = createPlannerScript();
  model.script = (turn) => (hasPlannerTools(turn) ? runPlannerTurn(turn) : runExecutorTurn(turn));
  const remote = addRemote(tandem.repository, 'origin', 'git@github.com:acme/shop.git');
  await tandem.runCli(['project', 'check', CHECK]);

  const run = await tandem.runCli(['run', GOAL, '--worktree', '--pr', '--timeout', '180'], { env: github.env });

  expect(run.code, `${run.stdout}${run.stderr}${listTurns('planner').at(-1)?.toolResult}`).toBe(0);
  const [task] = (await tandem.api('workspaceTaskList', {})).items;
  const { branch } = task.worktree!;
  expect(run.stdout.split('\n').filter(Boolean)).toEqual([
    RESULT.title,
    RESULT.summary,
    'The check passed.',
    `Committed to ${branch}:`,
    '  limiter.txt',
    '  manual.txt',
    'Created https://github.com/acme/shop/pull/1',
  ]);
  expect(run.stderr).toMatch(/subtask-1 working: Limiter[^]*subtask-1 integrated: Limiter/);
  expect(run.stderr).toMatch(/subtask-2 working: Documentation[^]*subtask-2 integrated: Documentation/);

  expect(runGit(remote, 'diff', '--numstat', 'main', branch)).toBe('1\t0\tlimiter.txt\n1\t0\tmanual.txt\n');
  expect(runGit(remote, 'log', '--format=%s', `main..${branch}`).trim()).toBe(RESULT.title);
  expect(github.pullRequests).toMatchObject([{ title: RESULT.title, headRefName: branch, baseRefName: 'main' }]);
  const commitId = runGit(remote, 'rev-parse', '--short=7', branch).trim();
  expect(github.pullRequests[0].body).toContain(RESULT.summary);
  expect(github.pullRequests[0].body).toContain(`**Check** (${commitId}): \`${CHECK}\` passed.`);

  // The Project's own working tree is unchanged, and the subtasks leave no branch.
  expect(runGit(tandem.repository, 'status', '--porcelain')).toBe('');
  expect(runGit(tandem.repository, 'branch', '--format=%(refname:short)')).toBe(`main\n${branch}\n`);

  const countPrompts = (text: string) =>
    listTurns('executor').filter(({ lastUser, step }) => step === 0 && lastUser.includes(text)).length;
  expect(subtasks.map(({ instruction }) => countPrompts(instruction))).toEqual([1, 1]);
  expect(countPrompts('Your last turn ended')).toBe(1);
}, 240_000);
