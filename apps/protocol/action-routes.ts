/** The naming convention of a simple action: `handOver` is the operation `workspaceTaskHandOver`, at `hand-over`. */
import type { SimpleActionName } from '#machines/user-actions';

const ID_PREFIX = 'workspaceTask';

export type ActionOperationId<Name extends SimpleActionName = SimpleActionName> =
  `${typeof ID_PREFIX}${Capitalize<Name>}`;

export const getActionOperationId = (name: SimpleActionName) =>
  (ID_PREFIX + name.replace(/^./, (letter) => letter.toUpperCase())) as ActionOperationId;

/** The last segment of the action's path, which is also the name of its CLI command. */
export const getActionSlug = (id: ActionOperationId) =>
  id
    .slice(ID_PREFIX.length)
    .replace(/\B[A-Z]/g, '-$&')
    .toLowerCase();
