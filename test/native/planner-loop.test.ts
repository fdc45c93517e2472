import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { createDeferredAnswer } from '../../fixtures/model/turn.ts';
import { listUserPrompts, planners, startTandemWithPlanner } from '../support/planner-pair.ts';
import { expectExecutorRole } from '../support/executor-role.ts';
import { isRunning } from '../support/host.ts';
import { runGit } from '../support/temp-directory.ts';

function listProcessTrees(roots: number[]): number[] {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' });
  const rows = [...table.matchAll(/(\d+) +(\d+)/g)].map((row) => row.slice(1).map(Number));
  const listProcessTree = (pid: number) => [
    pid,
    ...rows.filter((row) => row[1] === pid).flatMap((row) => listProcessTree(row[0])),
  ];
  return roots.flatMap(listProcessTree);
}

const createToolCall = (tool: string, input: object) => ({ tool, arguments: { ...input } });

test.for(planners)(
  'with $agent $version in both slots, a Task plans, executes, reviews, closes and reopens',
  async (planner) => {
    const { agent, version } = planner;
    const isCodex = agent === 'codex';
    const { tandem, cli, model, listTurns, setResponses, runPrompt } = await startTandemWithPlanner(planner, {
      executor: agent,
      // Codex needs no approval inside its sandbox.
      settings: isCodex ? {} : { permissions: { allow: ['Bash'] } },
    });
    const readSettings = () => (isCodex ? parse(cli.readConfig()) : JSON.parse(cli.readSettings()));
    const ownSettings = readSettings();
    // A role that is not a system prompt takes a request of its own.
    const roleSteps = isCodex ? [0] : [];

    const firstEdit = createDeferredAnswer();
    setResponses('Greet the user', createToolCall('dispatch', { instruction: 'Add hello.txt with a greeting.' }));
    setResponses(
      'Round round-1',
      firstEdit.answer,
      createToolCall('report', { round: 'round-1', status: 'done', summary: 'Added it.' }),
    );
    setResponses(
      'round-1 as done',
      createToolCall('changes', {}),
      createToolCall('review', { round: 'round-1', verdict: 'changes-requested', summary: 'It is misspelled.' }),
      createToolCall('dispatch', { instruction: 'Fix the spelling.' }),
    );
    setResponses(
      'Round round-2',
      { shell: 'echo hello > hello.txt' },
      createToolCall('report', { round: 'round-2', status: 'done', summary: 'Fixed it.' }),
    );
    setResponses(
      'round-2 as done',
      createToolCall('changes', {}),
      createToolCall('review', { round: 'round-2', verdict: 'approved' }),
    );

    // The Conversation is bound without user input.
    const { id } = await tandem.runCliJson('task', 'new');
    const { conversation } = await tandem.waitUntilIdle(id);
    if (isCodex) expect(cli.run('--version')).toBe(`codex-cli ${version}\n`);
    expect([listTurns('planner').length, listTurns('executor').length]).toEqual([1, roleSteps.length]);

    // The planner dispatches and ends its turn while the executor is still working.
    await runPrompt(id, 'Greet the user');
    await tandem.waitUntil(
      id,
      ({ slots, round }) => slots.executor!.activity === 'working' && round?.status === 'SENT',
    );
    firstEdit.release({ shell: `echo helo > hello.txt${isCodex ? '; touch .git/outside-the-sandbox' : ''}` });

    // Nobody answers a dialog in this test, so an approval for one of our tools would stop it here.
    await tandem.waitUntil(id, 'APPROVED');
    await expect
      .poll(() => listTurns('planner').at(-1))
      .toMatchObject({ step: 2, lastUser: expect.stringContaining('round-2') });
    const before = await tandem.waitUntilIdle(id);
    expect(before).toMatchObject({ conversation, round: { id: 'round-2', delivery: 'submitted' } });
    expect(listTurns('planner').map(({ step }) => step)).toEqual([0, 0, 1, 0, 1, 2, 3, 0, 1, 2]);
    expect(listTurns('executor').map(({ step }) => step)).toEqual([...roleSteps, 0, 1, 2, 0, 1, 2]);
    expectExecutorRole(listTurns('executor')[roleSteps.length], agent, 'en');
    const getUsageTotals = (slot) => model.getUsageTotals((turn) => listTurns(slot).includes(turn));
    await expect
      .poll(async () => (await tandem.getTask(id)).usage)
      .toEqual({ planner: getUsageTotals('planner'), executor: getUsageTotals('executor') });
    expect(listTurns('planner')[4].toolResult).toContain('+helo');
    expect(existsSync(join(tandem.repository, '.git/outside-the-sandbox'))).toBe(false);

    // The executor's Conversation has the same directory.
    expect(await tandem.runCliJson('conversations')).toMatchObject([{ id: conversation.id }]);

    // Each slot has at least the CLI itself and our MCP server. The oldest Codex's Node entry stays as their parent.
    const processes = listProcessTrees(Object.values(before.slots).map(({ pid }) => pid!));
    expect(processes.length).toBeGreaterThanOrEqual(version === '0.163.0' ? 6 : 4);
    expect(await tandem.runCliJson('task', 'close', id)).toMatchObject({ state: 'CLOSED' });
    expect(processes.filter(isRunning)).toEqual([]);

    const earlier = listTurns('planner');
    await tandem.runCliJson('task', 'reopen', id);
    expect(await tandem.waitUntilIdle(id)).toMatchObject({
      conversation,
      round: before.round,
      revision: before.revision,
    });

    const next = await runPrompt(id, 'What did we do');
    expect(listTurns('planner')).toEqual([...earlier, next]);
    expect(listUserPrompts(next)).toEqual(expect.arrayContaining(listUserPrompts(earlier.at(-1)!)));
    if (isCodex) expect(listUserPrompts(listTurns('executor').at(-1)!).join()).not.toContain('Round round-');
    expect(await tandem.readScreen(id, 'executor')).not.toContain('round-2');

    // Codex adds a `tui` table of its own.
    const { tui, ...settings } = readSettings();
    expect(settings).toEqual(ownSettings);
    expect(JSON.stringify(tui ?? {})).not.toMatch(/tandem|terminal_title/i);
    expect(runGit(tandem.repository, 'status', '--porcelain', '--ignored')).toBe('?? hello.txt\n');
    expect(readFileSync(join(tandem.repository, 'hello.txt'), 'utf8')).toBe('hello\n');
  },
);
