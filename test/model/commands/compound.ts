/** Commands that group the events which real processes cannot emit separately. */
import { OTHER_UUID, UUID } from '../../support/charts.ts';
import { defineCommand } from './command.ts';
import { createScreenEvent, defineProcessCommand } from './processes.ts';

const createSeenEvent = ({ session }, conversation, record) => ({
  type: 'conversation.seen',
  session,
  conversation,
  record,
  taken: false,
});
const createInputEvent = ({ session }, key) => ({ type: 'session.input', session, key });
const isDueToAnnounce = ({ hasOpened, hasAnnounced }) => hasOpened && !hasAnnounced;

export const announceConversation = defineProcessCommand(
  'planner',
  'the planner announces its Conversation',
  (process) => isDueToAnnounce(process) && createSeenEvent(process, UUID, 'valid'),
);

/** A Conversation that it resumes keeps the record that it had. */
export const announceUnreadableConversation = defineProcessCommand(
  'planner',
  'the planner announces its Conversation, with a record in a new format',
  (process) => isDueToAnnounce(process) && createSeenEvent(process, UUID, process.resume ? 'valid' : 'unreadable'),
);

export const forkConversation = defineProcessCommand(
  'planner',
  'the planner forks its Conversation',
  (process) =>
    !process.title && [
      createScreenEvent(process, 'idle', OTHER_UUID.slice(0, 29)),
      createSeenEvent(process, OTHER_UUID, 'valid'),
    ],
);

export const interruptTurn = defineProcessCommand(
  'planner',
  "the user presses Escape in the planner's turn",
  (process) =>
    process.screen === 'working' && [createInputEvent(process, 'interrupt'), createScreenEvent(process, 'idle')],
);

export const submitDraft = defineProcessCommand(
  'planner',
  'the user presses Enter on their draft',
  (process) =>
    process.screen === 'draft' && [createInputEvent(process, 'submit'), createScreenEvent(process, 'working')],
);

const defineFaultCommand = (description, from, fault) =>
  defineCommand(description, (modelState) => modelState.fault === from && { type: 'fault', fault });

export const suspendHost = defineFaultCommand('the Session Host stalls', null, 'hostStalled');
export const resumeHost = defineFaultCommand('the Session Host catches up', 'hostStalled', null);
export const uninstallExecutor = defineFaultCommand("the executor's command is removed", null, 'executorMissing');
export const installExecutor = defineFaultCommand("the executor's command is installed again", 'executorMissing', null);
