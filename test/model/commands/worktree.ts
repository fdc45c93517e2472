/** The creation, setup and removal of a worktree. */
import { PREFLIGHT_OK } from '#machines/selectors/permissions';
import { UUID } from '../../support/charts.ts';
import { defineCommand } from './command.ts';
import { defineEffectResult } from './processes.ts';
import { defineUserAction } from './user.ts';

const defineCreation = (description, fields) =>
  defineUserAction(`starts a Task ${description}`, 'create', { preflightResult: PREFLIGHT_OK, ...fields });

export const worktreeActions = {
  createInNew: defineCreation('in a new worktree', { worktree: 'new', request: 'request' }),
  createInNewOnConversation: defineCreation('on a Conversation in a new worktree', {
    worktree: 'new',
    conversation: UUID,
  }),
  createBeforeSetup: defineCreation('in a worktree whose setup was interrupted', { worktree: 'needsSetup' }),
  createInRemoved: defineCreation('in a worktree that was removed', { worktree: 'removed' }),
  remove: defineUserAction("removes the Task's worktree", 'removeWorktree', { token: 'token' }),
};

const defineResult = (description, effect, event) => defineEffectResult(description, effect, null, () => event);
const [failed, removed] = [{ type: 'worktree.failed' }, { type: 'worktree.removed' }];

export const finishCreation = defineResult('the worktree is created', 'createWorktree', {
  type: 'worktree.created',
  needsSetup: false,
});
export const finishCreationWithSetup = defineResult(
  'the worktree is created, in a Project with a setup command',
  'createWorktree',
  { type: 'worktree.created', needsSetup: true },
);
export const failCreation = defineResult("the worktree's creation fails", 'createWorktree', failed);
export const finishRollback = defineResult('the unfinished worktree is deleted', 'discardWorktree', removed);
export const failRollback = defineResult("the unfinished worktree can't be deleted", 'discardWorktree', failed);
export const finishRemoval = defineResult('the worktree is removed', 'removeWorktree', removed);
export const failRemoval = defineResult("the worktree's removal fails", 'removeWorktree', failed);

/** The command can end by itself just before Close stops it. */
export const finishSetup = defineCommand(
  'the setup command ends',
  ({ isSetupPending }) => isSetupPending && { type: 'worktree.setupEnded' },
);

export const replayFormat1Removal = defineCommand(
  "a log of format 1 records the worktree's removal",
  ({ lifecycle, processes, worktreeRemoved, isSetupPending }) =>
    ['closed', 'archived'].includes(lifecycle) &&
    processes.length === 0 &&
    !worktreeRemoved &&
    !isSetupPending &&
    removed,
);
