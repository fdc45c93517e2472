/** Questions, answers and the approval of instructions. */
import { defineToolCall } from './agents.ts';
import { getRoundFields } from './command.ts';
import { createMessage, defineUserAction } from './user.ts';

const UNKNOWN_ROUND = { round: 'round-0' };

const buildFields = (fields) => (modelState) => ({
  ...getRoundFields(modelState),
  ...createMessage(modelState),
  ...fields,
});

export const askQuestion = (callerName = 'executor', description = 'asks a question', fields = {}) =>
  defineToolCall(callerName, description, 'ask', buildFields({ queued: false, isRepeat: false, ...fields }));
export const answerQuestion = (callerName = 'planner') =>
  defineToolCall(callerName, 'answers', 'answer', (modelState) =>
    buildFields({ roundLimit: modelState.roundLimit })(modelState),
  );
export const askWhileServerIsDown = askQuestion('executor', 'asks while the server is down', { queued: true });
export const dispatchUnderProjectApproval = defineToolCall(
  'planner',
  'dispatches in a Project that requires approval',
  'dispatch',
  ({ roundLimit }) => ({ text: 'instruction', roundLimit, projectRequiresApproval: true }),
);

export const exchangeActions = {
  answer: defineUserAction('answers the question', 'answer', buildFields({})),
  accept: defineUserAction('accepts the instruction', 'accept', buildFields({ text: undefined })),
  edit: defineUserAction('edits and accepts the instruction', 'accept', buildFields({ text: 'edit' })),
  reject: defineUserAction('rejects the instruction', 'reject', buildFields({ hasNote: false })),
  rejectWithNote: defineUserAction('rejects the instruction with a note', 'reject', buildFields({ hasNote: true })),
  enableApproval: defineUserAction('turns approval on', 'setApproval', { enabled: true }),
  disableApproval: defineUserAction('turns approval off', 'setApproval', { enabled: false }),
};

export const exchangeProbes = [
  ...['answer', 'accept', 'rejectWithNote', 'enableApproval'].map((name) => exchangeActions[name]),
  ...['executor', 'planner', 'earlierExecutor', 'terminal1'].map((callerName) => askQuestion(callerName)),
  ...['planner', 'executor', 'earlierPlanner', 'subagent'].map(answerQuestion),
  askQuestion('executor', 'repeats its question', { isRepeat: true }),
  askQuestion('executor', 'asks on a round that does not exist', UNKNOWN_ROUND),
  ...['answer', 'accept', 'reject'].map((type) =>
    defineUserAction(
      `sends ${type} for a round that does not exist`,
      type,
      buildFields({ ...UNKNOWN_ROUND, ...(type === 'reject' && { hasNote: false }) }),
    ),
  ),
];
