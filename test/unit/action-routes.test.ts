import { expect, test } from 'vitest';
import { operations } from '#protocol/operations';
import { getRoute } from '#protocol/routes';
import { taskActions } from '#protocol/task-actions';

test.for([
  ['workspaceTaskClose', 'close'],
  ['workspaceTaskHandOver', 'hand-over'],
  ['workspaceTaskUnpause', 'unpause'],
])('the derived operation %s has the path segment and the command %s', ([operationId, slug]) => {
  expect(getRoute(operationId)).toEqual({ method: 'POST', path: `/api/tasks/:id/${slug}` });
  expect(taskActions).toContainEqual(expect.objectContaining({ operationId, command: slug }));
});

test('no derived route or operation id collides with a listed one', () => {
  const routes = Object.keys(operations).map((id) => JSON.stringify(getRoute(id)));
  expect(new Set(routes).size).toBe(routes.length);
  for (const { operationId, summary } of taskActions) expect(operations[operationId].summary).toBe(summary);
});
