import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createDelegatingPlanner, getExecutorResponse } from '../support/delegating-model.ts';
import { hasPlannerTools, planners, startTandemWithPlanner } from '../support/planner-pair.ts';

const CHECK = 'if test "$(cat *.port | sort | uniq -d)"; then echo "duplicate" "port"; exit 1; fi';

const plan = {
  assignments: ['api', 'web'].map((service) => ({
    instruction: `Assign a port to the ${service} service.`,
    command: `echo 8080 > ${service}.port`,
  })),
  // It writes only on the merged tree, which has both files.
  repair: { instruction: 'Make the ports distinct.', command: 'cat api.port web.port && echo 8081 > web.port' },
};

test('of two subtasks that pass the check alone and fail it together, one is rejected and then repaired', async () => {
  const { tandem, model, listTurns } = await startTandemWithPlanner(planners[0], { executor: 'codex' });
  const readParentPorts = () =>
    ['api.port', 'web.port']
      .map((name) => join(tandem.repository, name))
      .filter((path) => existsSync(path))
      .map((path) => readFileSync(path, 'utf8').trim());
  const runPlanner = createDelegatingPlanner(plan);
  const parentPortsByTurn = new Map();
  model.script = (turn) => {
    parentPortsByTurn.set(turn, readParentPorts());
    return hasPlannerTools(turn) ? runPlanner(turn) : getExecutorResponse(plan, turn);
  };
  await tandem.runCli(['project', 'check', CHECK]);

  const { id } = await tandem.createTask({ prompt: 'Assign the ports' });
  await tandem.waitUntil(id, ({ subtasks }) => subtasks.some(({ status }) => status === 'integrated'));
  const task = await tandem.waitUntil(id, ({ phase }) => phase === 'finished');

  const results = listTurns('planner').map(({ toolResult }) => toolResult);
  for (const round of ['subtask-1.round-1', 'subtask-2.round-1'])
    expect(results.join('\n')).toMatch(new RegExp(`${round} is reported as done.*check passed`));
  const { cwd } = await tandem.getTask(task.subtasks[0].id);
  expect(results.join('\n')).toContain(`use its worktree: \`${cwd}\``);
  const rejections = listTurns('planner').filter(({ toolResult }) => toolResult?.includes('was rejected'));
  expect(rejections.map(({ toolResult }) => toolResult)).toEqual([expect.stringContaining('duplicate port')]);
  expect(parentPortsByTurn.get(rejections[0])).toEqual(['8080']);
  expect([...parentPortsByTurn.values()]).not.toContainEqual(['8080', '8080']);

  expect(readParentPorts()).toEqual(['8080', '8081']);
  expect(task.subtasks.map(({ status }) => status)).toEqual(['integrated', 'integrated']);
  expect(task.result.check).toBe('passed');
});
