import { PREFLIGHT_OK } from '#machines/selectors/permissions';
import { OTHER_UUID, UUID } from '../../support/charts.ts';
import { defineCommand, slotLabels, preflightFailures, getRoundFields, getSession } from './command.ts';

export const defineUserAction = (description, type, fields = {}) =>
  defineCommand(`the user ${description}`, (modelState) => {
    const provided = typeof fields === 'function' ? fields(modelState) : fields;
    const { lifecycle } = modelState;
    // No client can name a provisional Task.
    const isPossible = lifecycle !== 'provisional' && (type === 'create') === (lifecycle === 'new');
    return provided && isPossible && { type, ...provided };
  });

/** No other Task can hold the UUID that a Task has already. */
const listPreflightFailureCommands = (description, type, fields = {}) =>
  Object.values(preflightFailures).map(({ clause, preflightFields }) =>
    defineUserAction(`${description} ${clause}`, type, ({ conversation }) => {
      const isOwnNomination = conversation !== null && type !== 'handOver';
      return (
        !(preflightFields.taken && (isOwnNomination || type === 'return')) && {
          ...fields,
          preflightResult: { ...PREFLIGHT_OK, ...preflightFields },
        }
      );
    }),
  );

const preflightOk = { preflightResult: PREFLIGHT_OK };
const buildAttestation = (conversation, age) => (modelState) => {
  const { session, generation } = getSession(modelState, 'planner', age);
  return { conversation, session, generation };
};

/** Each of the user's texts has its own id. */
export const createMessage = ({ system }) => ({ text: `message-${system.actors.task.context.deliveryCount}` });
const buildNoteFields = (fields) => (modelState) => ({
  ...getRoundFields(modelState),
  ...createMessage(modelState),
  hasNote: true,
  ...fields,
});

export const user = {
  create: defineUserAction('starts a Task', 'create', preflightOk),
  createWithRequest: defineUserAction('starts a Task with a first request', 'create', {
    ...preflightOk,
    request: 'request',
  }),
  createOnConversation: defineUserAction('starts a Task on a Conversation', 'create', {
    ...preflightOk,
    conversation: UUID,
  }),
  createOnMalformedUuid: defineUserAction('starts a Task on a malformed UUID', 'create', {
    ...preflightOk,
    conversation: 'nonsense',
  }),
  close: defineUserAction('closes the Task', 'close'),
  reopen: defineUserAction('reopens', 'reopen', preflightOk),
  reopenOnUuid: defineUserAction('reopens with a UUID', 'reopen', { ...preflightOk, conversation: UUID }),
  reopenOnOther: defineUserAction('reopens with a different UUID', 'reopen', {
    ...preflightOk,
    conversation: OTHER_UUID,
  }),
  reopenOnMalformedUuid: defineUserAction('reopens with a malformed UUID', 'reopen', {
    ...preflightOk,
    conversation: 'nonsense',
  }),
  continue: defineUserAction('continues startup', 'continue'),
  restart: defineUserAction('restarts the pair', 'restart'),
  restartEnded: defineUserAction('restarts the terminal that has ended', 'restartEnded'),
  return: defineUserAction('returns to the saved Conversation', 'return', preflightOk),
  handOver: defineUserAction('continues in a new Task', 'handOver', preflightOk),
  archive: defineUserAction('archives the Task', 'archive'),
  unarchive: defineUserAction('unarchives the Task', 'unarchive'),
  delete: defineUserAction('deletes the Task', 'delete', { hasWorktree: false }),
  deleteWithWorktree: defineUserAction('deletes the Task while it has a worktree', 'delete', { hasWorktree: true }),
  rename: defineUserAction('renames the Task', 'rename', { text: 'title' }),
  pause: defineUserAction('pauses deliveries', 'pause'),
  unpause: defineUserAction('lets deliveries through', 'unpause'),
  say: defineUserAction('sends the planner a message', 'say', createMessage),
  tell: defineUserAction('tells the planner of the round', 'tell'),
  nudge: defineUserAction('nudges the executor', 'nudge'),
  retry: defineUserAction('retries a failed turn', 'retry'),
  replaceExecutor: defineUserAction('replaces the executor', 'replaceExecutor', { agent: 'antigravity' }),
  approve: defineUserAction('approves the round', 'review', (modelState) => ({
    ...getRoundFields(modelState),
    verdict: 'approved',
  })),
  cancel: defineUserAction('cancels the round', 'cancel', getRoundFields),
  requestChangesWithNote: defineUserAction(
    'requests changes with a note',
    'review',
    buildNoteFields({ verdict: 'changes-requested' }),
  ),
  cancelWithNote: defineUserAction('cancels the round with a note', 'cancel', buildNoteFields({})),
  attest: defineUserAction('attests the Conversation', 'attest', buildAttestation(UUID, 0)),
  attestOther: defineUserAction('attests a different Conversation', 'attest', buildAttestation(OTHER_UUID, 0)),
  attestMalformedUuid: defineUserAction('attests a malformed UUID', 'attest', buildAttestation('nonsense', 0)),
  attestEarlier: defineUserAction("attests an earlier Session's Conversation", 'attest', buildAttestation(UUID, 1)),
};

/** The charts permit or refuse these, and never apply them. */
export const permissionQueries = [
  defineUserAction('comments on a line', 'comment'),
  defineUserAction("merges another Task's worktree into this directory", 'receiveMerge'),
];

export const preflightFailureCommands = [
  ...listPreflightFailureCommands('starts a Task on a Conversation', 'create', { conversation: UUID }),
  ...listPreflightFailureCommands('reopens on a Conversation', 'reopen', { conversation: UUID }),
  ...listPreflightFailureCommands('returns to a Conversation', 'return'),
  ...listPreflightFailureCommands('continues in a new Task on a Conversation', 'handOver'),
];

export const markSlotReady = (slot) => defineUserAction(`marks ${slotLabels[slot]} ready`, 'markReady', { slot });
export const sendCustomPrompt = (slot) =>
  defineUserAction(`sends ${slotLabels[slot]} its Custom Prompt`, 'prompt', { slot, text: 'prompt' });

const verbs = { sendNow: 'forces', withdraw: 'withdraws', resend: 'resends' };

export const actOnLatestDelivery = (type, slot) =>
  defineUserAction(`${verbs[type]} the latest delivery to ${slotLabels[slot]}`, type, ({ derived }) => {
    const latest = derived.deliveries.findLast((delivery) => delivery.slot === slot);
    return latest && { delivery: latest.id };
  });

export const actOnOfferedDelivery = (type) =>
  defineUserAction(`${verbs[type]} the message that is offered again`, type, ({ derived }) => {
    const offered = derived.deliveries.find(({ isOffered }) => isOffered);
    return offered && { delivery: offered.id };
  });

export const actOnUnknownDelivery = (type) =>
  defineUserAction(`${verbs[type]} a delivery that does not exist`, type, { delivery: 'd0' });
