/**
 * Every event of a Task: the user's, the agents', and those that each chart's `events.ts` declares. The schemas validate
 * a log that is read back for replay.
 */
import * as z from 'zod';
import { conversationEventSchemas } from './conversation/events.ts';
import { deliveryEventSchemas, type DeliveryMessage } from './delivery/events.ts';
import { conversation, defineEvent, delivery, round, session, subtask, text } from './event-schema.ts';
import { roundEventSchemas, type RoundMessage } from './round/events.ts';
import type { DerivedState } from './selectors/derived-state.ts';
import { sessionEventSchemas, type SessionMessage } from './session/events.ts';
import type { SlotMessage } from './slot/events.ts';
import { subtaskEventSchemas, type SubtaskMessage } from './subtask/events.ts';
import { taskEventSchemas, type TaskMessage } from './task/events.ts';
import {
  simpleActions,
  type ExecutorActionName,
  type PreflightActionName,
  type SimpleActionName,
} from './user-actions.ts';
import * as words from './vocabulary.ts';

const slot = z.enum(words.slotNames);
const record = z.enum(words.recordVerdicts);

/** The result of the server's checks on the Conversation that an action would resume, taken just before the event. */
const preflightResult = z.object({ record, taken: z.boolean(), orphaned: z.boolean() });
export type PreflightResult = z.infer<typeof preflightResult>;

/** The identity that an agent claims. The server has already verified its secret. */
const caller = z.object({ slot, session, generation: z.number(), thread: z.string().optional() });
export type Caller = z.infer<typeof caller>;

/** The agent that the executor's slot launches from now on. */
const executor = z.string().optional();

const onRound = { round, text, revision: z.number().optional() };

/** `hasNote` is true when `text` is a note from the user that the planner has not been sent. */
const onVerdict = { caller: caller.optional(), ...onRound, hasNote: z.boolean().optional() };

const roundSettings = { roundLimit: z.number(), projectRequiresApproval: z.boolean() };

type SimpleActionSchema<Name extends SimpleActionName> = Name extends PreflightActionName
  ? z.ZodObject<{ type: z.ZodLiteral<Name>; preflightResult: typeof preflightResult }>
  : Name extends ExecutorActionName
    ? z.ZodObject<{ type: z.ZodLiteral<Name>; executor: typeof executor }>
    : z.ZodObject<{ type: z.ZodLiteral<Name> }>;

const simpleActionSchemas = simpleActions.map(([name, { needsPreflight, takesExecutor }]) =>
  needsPreflight ? defineEvent(name, { preflightResult }) : defineEvent(name, takesExecutor ? { executor } : {}),
) as SimpleActionSchema<SimpleActionName>[];

const userEventSchemas = [
  defineEvent('create', {
    request: text.optional(),
    conversation: conversation.optional(),
    preflightResult,
    /** True if the request names an executor. */
    hasExecutor: z.boolean().optional(),
    approveRounds: z.boolean().optional(),
    /** `new` requests a worktree. The other values are states of the worktree that it takes over from another Task. */
    worktree: z.enum(['new', 'needsSetup', 'removed']).optional(),
  }),
  defineEvent('reopen', { conversation: conversation.optional(), executor, preflightResult }),
  /** `isWithParent` is true for a subtask whose parent is being deleted. */
  defineEvent('delete', { hasWorktree: z.boolean(), isWithParent: z.boolean().optional() }),
  // The `text` of a Git action holds its options, as JSON.
  defineEvent('commit', { text }),
  defineEvent('merge', { text }),
  defineEvent('pullRequest', { text }),
  defineEvent('update', { text }),
  /** An update that leaves its conflicts in the working tree, and asks the planner to have them resolved. */
  defineEvent('resolve', { text }),
  /** With a `caller`, it is the planner's. */
  defineEvent('undo', { text, round, caller: caller.optional() }),
  defineEvent('redo', { text, round }),
  /** Another Task's Git action that writes files in this directory. The charts only permit it. */
  defineEvent('receiveMerge', {}),
  /** `token` is a hash of the list of losses that the user saw. */
  defineEvent('removeWorktree', { token: z.string() }),
  /** Comments are stored outside the charts, which only permit them. */
  defineEvent('comment', {}),
  defineEvent('rename', { text }),
  defineEvent('say', { text }),
  defineEvent('replaceExecutor', { agent: z.string() }),
  defineEvent('markReady', { slot }),
  defineEvent('prompt', { slot, text }),
  defineEvent('attest', { conversation, session, generation: z.number() }),
  defineEvent('sendNow', { delivery }),
  defineEvent('withdraw', { delivery }),
  defineEvent('resend', { delivery }),
  defineEvent('setApproval', { enabled: z.boolean() }),
  /** `text` is the user's edit of the instruction. */
  defineEvent('accept', { round, text: text.optional() }),
  defineEvent('reject', { round, text, hasNote: z.boolean() }),
  defineEvent('openShell', {}),
  defineEvent('closeShell', { session }),
  defineEvent('startRun', {}),
  defineEvent('stopRun', {}),
  ...simpleActionSchemas,
] as const;

/** A review, a cancellation or an answer without a `caller` is the user's. `read` stands for every read-only tool. */
const agentEventSchemas = [
  defineEvent('dispatch', { caller, text, roundLimit: z.number(), projectRequiresApproval: z.boolean().optional() }),
  defineEvent('report', { caller, ...onRound, status: z.enum(words.reportStatuses), queued: z.boolean() }),
  defineEvent('review', { ...onVerdict, verdict: z.enum(words.verdicts) }),
  defineEvent('cancel', onVerdict),
  /** `isRepeat` is true if an earlier question of the round has the same text. */
  defineEvent('ask', { caller, round, text, queued: z.boolean(), isRepeat: z.boolean() }),
  defineEvent('answer', {
    caller: caller.optional(),
    round,
    text,
    /** The question's number in its round, from 1. By default, the latest. */
    question: z.number().optional(),
    /** Set for the planner's answer, which counts toward it. */
    roundLimit: z.number().optional(),
    /** True if the user has already given the same answer. */
    isRepeat: z.boolean().optional(),
  }),
  /** `text` is the summary, `round` a round to approve first, and `hasCheck` whether the Project has a check. */
  defineEvent('finish', { caller, text, round: round.optional(), hasCheck: z.boolean() }),
  defineEvent('read', { caller }),
  defineEvent('delegate', {
    caller,
    subtasks: z.array(z.object({ childId: z.string(), title: text, text, agent: z.string() })),
    parallelLimit: z.number(),
    ...roundSettings,
  }),
  /** `round` is the round's id within the child, and `next` the instruction of its next round. */
  defineEvent('reviewSubtask', {
    caller: caller.optional(),
    subtask,
    ...onRound,
    verdict: z.enum(words.verdicts),
    next: text.optional(),
    ...roundSettings,
  }),
  defineEvent('cancelSubtask', { caller: caller.optional(), subtask, round, text, hasNote: z.boolean().optional() }),
  defineEvent('answerSubtask', {
    caller,
    subtask,
    round,
    text,
    question: z.number().optional(),
    roundLimit: z.number(),
  }),
] as const;

export type UserEvent = z.infer<(typeof userEventSchemas)[number]>;
export type AgentEvent = z.infer<(typeof agentEventSchemas)[number]>;

export const TaskEvent = z.discriminatedUnion('type', [
  ...userEventSchemas,
  ...agentEventSchemas,
  ...sessionEventSchemas,
  ...conversationEventSchemas,
  ...deliveryEventSchemas,
  ...roundEventSchemas,
  ...taskEventSchemas,
  ...subtaskEventSchemas,
  defineEvent('deadline', { actor: z.string(), timer: z.string() }),
]);
export type TaskEvent = z.infer<typeof TaskEvent>;
export type EventOf<Type extends TaskEvent['type']> = Extract<TaskEvent, { type: Type }>;

/** The events that start a Git action. */
export const gitActionTypes = [
  'commit',
  'merge',
  'pullRequest',
  'update',
  'resolve',
  'undo',
  'redo',
] as const satisfies words.GitAction[];
export type GitActionEvent = EventOf<(typeof gitActionTypes)[number]>;

/** Sent to the actors repeatedly, until the derived state enables no more transitions. */
export type StabilizeMessage = { type: 'stabilize' };

/** Messages between actors, within one step. */
export type ActorMessage =
  | StabilizeMessage
  | TaskMessage
  | SlotMessage
  | SessionMessage
  | RoundMessage
  | SubtaskMessage
  | DeliveryMessage;

/** An event as a chart receives it: with the state derived from all of the Task's actors, and its time. */
export type WithDerivedState<Event> = Event & { derived: DerivedState; at: number };

export const userEventTypes: ReadonlySet<string> = new Set(userEventSchemas.map((schema) => schema.shape.type.value));

const userEventTypesWithoutCaller: ReadonlySet<string> = new Set([
  'review',
  'cancel',
  'answer',
  'reviewSubtask',
  'cancelSubtask',
  'instruction.withdrawn',
]);

export const hasUserNote = (signal: TaskEvent | ActorMessage): boolean =>
  'hasNote' in signal && signal.hasNote === true;

export function getInitiator(signal: TaskEvent | ActorMessage): words.Initiator {
  if ('caller' in signal && signal.caller) return signal.caller.slot === 'planner' ? 'planner' : 'executor';
  return userEventTypes.has(signal.type) || userEventTypesWithoutCaller.has(signal.type) ? 'user' : 'tandem';
}
