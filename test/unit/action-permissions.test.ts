import { expect, test } from 'vitest';
import { createSystem, step } from '#machines/engine/step';
import { PREFLIGHT_OK, selectPermissions } from '#machines/selectors/permissions';
import { selectDerivedState } from '#machines/selectors/task-state';
import { actionNames } from '#machines/user-actions';

test('every declared action has a permission, in the order of declaration', () => {
  const initial = createSystem({ id: 't', mode: 'default', agents: ['codex', 'claude'] }, 0);
  const { system } = step(initial, { type: 'create', preflightResult: PREFLIGHT_OK }, 1);
  const permissions = selectPermissions(system, selectDerivedState(system), false);

  expect(Object.keys(permissions)).toEqual(actionNames);
  expect(permissions).toMatchObject({
    pause: { allowed: true },
    handOver: { allowed: false, code: 'NO_CONFLICT' },
    delete: { allowed: false, code: 'TASK_NOT_ARCHIVED' },
  });
});
