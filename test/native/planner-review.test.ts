import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createDeferredAnswer } from '../../fixtures/model/turn.ts';
import { latestPlanners, startTandemWithPlanner } from '../support/planner-pair.ts';

const NOTE = 'Keep the old endpoint.\nIts callers have not moved yet.';

const createDispatchCall = (instruction: string) => ({ tool: 'dispatch', arguments: { instruction } });

test.for(latestPlanners)(
  "in a worktree, $agent $version reads a full page of a diff uncut and the user's note, and has a subtask checked and integrated",
  async (planner) => {
    const { tandem, listTurns, setResponses, runPrompt } = await startTandemWithPlanner(planner);
    const lines = Array.from({ length: 3000 }, (_, index) => `const line${index} = "text";\n`);
    const subtask = { title: 'Work', instruction: 'Write the work file.' };
    tandem.scripted.setBehaviour('executor', {
      auto: [
        { instruction: 'Write many lines.', files: { 'long.ts': lines.join('') }, report: 'Wrote them.' },
        { instruction: subtask.instruction, files: { 'work.txt': 'done\n' }, report: 'Wrote it.' },
      ],
    });
    const review = createDeferredAnswer();
    const readPage = { tool: 'changes', arguments: { page: 2 } };
    setResponses('Begin', createDispatchCall('Write many lines.'));
    setResponses('reported round-1 as done', readPage, review.answer, createDispatchCall('Without the note.'));
    setResponses(NOTE, createDispatchCall('With the note.'));

    const { id, cwd } = await tandem.createReadyTask({ worktree: true });
    await runPrompt(id, 'Begin');
    await expect.poll(() => listTurns('planner').at(-1).toolResult).toContain('[Page 2 of');
    const page = listTurns('planner').at(-1).toolResult;
    const numbers = [...page.matchAll(/\+const line(\d+) =/g)].map(([, number]) => Number(number));
    expect(numbers.length).toBeGreaterThan(200);
    expect(numbers).toEqual(numbers.map((_, index) => numbers[0] + index));

    // A note that is written during the review is read before the next round opens.
    await tandem.runCliJson('task', 'request-changes', id, NOTE);
    review.release({ tool: 'review', arguments: { round: 'round-1', verdict: 'changes-requested' } });
    await tandem.waitUntil(id, ({ round }) => round.id === 'round-2' && round.delivery === 'submitted');
    const { items } = await tandem.api('roundList', { id });
    expect(items.map(({ instruction }) => instruction)).toEqual(['With the note.', 'Write many lines.']);
    const reviewTurns = listTurns('planner').filter(({ lastUser }) => lastUser.includes('round-1 as done'));
    expect(reviewTurns.slice(2).map(({ toolResult }) => toolResult)).toEqual([
      expect.stringContaining('The user wrote a note that you have not received.'),
      expect.stringContaining('USER_NOTE_UNREAD'),
    ]);

    await tandem.api('roundCancel', { id, round: 'round-2' });
    await tandem.runCli(['project', 'check', 'test -f work.txt && ! touch .git']);
    setResponses(
      'Split the work',
      { tool: 'delegate', arguments: { subtasks: [subtask], wait: true } },
      { tool: 'review', arguments: { round: 'subtask-1.round-1', verdict: 'approved' } },
    );
    await tandem.api('workspaceTaskSay', { id, text: 'Split the work' });
    await tandem.waitUntil(id, ({ subtasks }) => subtasks[0]?.status === 'integrated');
    const result = listTurns('planner').find(({ lastUser, step }) => lastUser.includes('Split the work') && step === 1);
    expect(result.toolResult).toMatch(/subtask-1\.round-1[^]*passed[^]*\+done/);
    expect(readFileSync(join(cwd, 'work.txt'), 'utf8')).toBe('done\n');
    expect(cwd).not.toBe(tandem.repository);
  },
);
