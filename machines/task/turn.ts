/** One region for each agent: how its last turn ended, and the recovery from an error or a usage limit. */
import { assertEvent, assign, emit } from 'xstate';
import { emitTimelineEvent, requestDelivery } from '../outputs.ts';
import { canRetry, getResponsibleSlot, hasExecutorReceivedRound } from '../selectors/activity.ts';
import { isLive, listPendingDeliveries } from '../selectors/derived-state.ts';
import type { AgentSlotName } from '../vocabulary.ts';
import type { TaskChartEvent } from './events.ts';
import { gitActionSetup } from './git-action.ts';
import type { Arguments, TaskContext } from './setup.ts';

/** The delay before each continuation after a server error. The CLI has already retried the request itself. */
const BACKOFF_DELAYS_MS = [5000, 15_000, 45_000];

/** Covers a reset time that was rounded down, and a small offset between this clock and the provider's. */
const RESET_MARGIN_MS = 3000;

/** How long after the reset a CLI may take to continue by itself. It may add a random delay. */
const SELF_CONTINUATION_TIMEOUT_MS = 5 * 60_000;

export const isFromLiveSession = (event: TaskChartEvent, slot: AgentSlotName): boolean =>
  'session' in event && event.session === event.derived.slots[slot].session && isLive(event.derived.slots[slot]);

export const getReportedError = (event: TaskChartEvent, slot: AgentSlotName) =>
  event.type === 'session.turnEnded' && isFromLiveSession(event, slot) ? event.error : undefined;

/** The number of failed turns of this Session since its last successful turn, or the last change to a round. */
function getFailureCount({ context, event: { derived } }: Arguments, slot: AgentSlotName): number {
  const { error } = context.turns[slot];
  return error?.session === derived.slots[slot].session && error.revision === derived.revision ? error.count : 0;
}

/** A reset time that has passed is used once. If the limit still applies then, its reset time is unknown. */
function getResetTime(task: Arguments, slot: AgentSlotName): number | null {
  const { kind, resetsAt = null, continuesByItself } = getReportedError(task.event, slot) ?? {};
  if (kind !== 'usageLimit' || resetsAt === null) return null;
  const isRepeated = getFailureCount(task, slot) > 0 && task.context.turns[slot].error?.kind === 'usageLimit';
  return isRepeated && !continuesByItself && resetsAt <= task.event.at ? null : resetsAt;
}

const updateTurn = (
  { turns }: TaskContext,
  slot: AgentSlotName,
  changes: Partial<TaskContext['turns']['planner']>,
) => ({
  turns: { ...turns, [slot]: { ...turns[slot], ...changes } },
});

function getBackoffDelay({ context }: Arguments, slot: AgentSlotName): number {
  return BACKOFF_DELAYS_MS[(context.turns[slot].error?.count ?? 1) - 1] ?? 0;
}

function getResetDelay({ context, event }: Arguments, slot: AgentSlotName): number {
  const { resetsAt, continuesByItself } = context.turns[slot].error ?? {};
  const margin = continuesByItself ? SELF_CONTINUATION_TIMEOUT_MS : RESET_MARGIN_MS;
  return Math.max((resetsAt ?? 0) + margin - event.at, 0);
}

export const turnSetup = gitActionSetup.extend({
  guards: {
    isOwnSession: ({ event }, slot: AgentSlotName) => isFromLiveSession(event, slot),
    turnSucceeded: ({ event }, slot: AgentSlotName) => isFromLiveSession(event, slot) && !getReportedError(event, slot),
    hasResetTime: (task, slot: AgentSlotName) => getResetTime(task, slot) !== null,
    canBackOff: (task, slot: AgentSlotName) => {
      const error = getReportedError(task.event, slot);
      const isTransient = (error?.kind === 'server' || error?.kind === 'other') && !error.continuesByItself;
      return isTransient && getFailureCount(task, slot) < BACKOFF_DELAYS_MS.length;
    },
    // A CLI that retries after a server error is still in its turn.
    errorNeedsUser: ({ event }, slot: AgentSlotName) => {
      const error = getReportedError(event, slot);
      return error !== undefined && (!error.continuesByItself || error.kind === 'usageLimit' || error.kind === 'auth');
    },
    hasFailedSessionEnded: ({ context, event: { derived } }, slot: AgentSlotName) =>
      context.turns[slot].error?.session !== derived.slots[slot].session || !isLive(derived.slots[slot]),
    continuesByItself: ({ context }, slot: AgentSlotName) => context.turns[slot].error?.continuesByItself === true,
    // A pending delivery starts a turn anyway, and an agent that owes nothing is left idle.
    needsContinuation: ({ event: { derived } }, slot: AgentSlotName) =>
      listPendingDeliveries(derived, slot).length === 0 &&
      (slot === 'planner'
        ? derived.progress === 'running'
        : getResponsibleSlot(derived) === 'executor' && hasExecutorReceivedRound(derived)),
    hasContinuationEnded: ({ event }, slot: AgentSlotName) =>
      listPendingDeliveries(event.derived, slot).every(({ notice }) => notice !== 'continue'),
    canRetry: ({ event }, slot: AgentSlotName) => canRetry(event.derived, slot),
  },
  actions: {
    setLastMessage: assign(({ context, event }, slot: AgentSlotName) => {
      assertEvent(event, 'session.turnEnded');
      const { session, text } = event;
      return updateTurn(context, slot, { lastMessage: text ? { session, text } : null, error: null });
    }),
    setTurnError: assign((task, slot: AgentSlotName) => {
      const { event } = task;
      assertEvent(event, 'session.turnEnded');
      const error =
        event.error === undefined
          ? null
          : {
              ...event.error,
              resetsAt: getResetTime(task, slot),
              session: event.session,
              text: event.text ?? null,
              revision: event.derived.revision,
              count: getFailureCount(task, slot) + 1,
            };
      return updateTurn(task.context, slot, { error });
    }),
    resetFailureCount: assign(({ context }, slot: AgentSlotName) => {
      const { error } = context.turns[slot];
      return updateTurn(context, slot, { error: error && { ...error, count: 0 } });
    }),
    recordTurnError: emit(({ event }, slot: AgentSlotName) => {
      assertEvent(event, 'session.turnEnded');
      const type = event.error?.kind === 'usageLimit' ? 'limitReached' : 'turnFailed';
      return emitTimelineEvent({ type, by: 'tandem', slot, agent: event.derived.slots[slot].agent, text: event.text });
    }),
    queueContinuation: emit(({ event }, slot: AgentSlotName) =>
      requestDelivery({ slot, kind: 'notice', notice: 'continue', round: event.derived.round?.id }),
    ),
  },
  delays: {
    plannerBackoffTimeout: (task) => getBackoffDelay(task, 'planner'),
    executorBackoffTimeout: (task) => getBackoffDelay(task, 'executor'),
    plannerResetTimeout: (task) => getResetDelay(task, 'planner'),
    executorResetTimeout: (task) => getResetDelay(task, 'executor'),
  },
});

function createTurnRegion(slot: AgentSlotName) {
  const forSlot = <const Type extends string>(type: Type) => ({ type, params: slot });
  const normal = `#task.${slot}Turn.normal`;
  const onError = <const Guard extends string>(guard: Guard, state: string) =>
    ({
      guard: forSlot(guard),
      target: `.failed.${state}`,
      actions: [forSlot('setTurnError'), forSlot('recordTurnError')],
    }) as const;
  const continueNow = { target: `#task.${slot}Turn.failed.due`, actions: forSlot('resetFailureCount') };

  return turnSetup.createStateConfig({
    description: "How the agent's last turn ended, as its CLI reported it.",
    initial: 'normal',
    on: {
      'session.turnEnded': [
        { guard: forSlot('turnSucceeded'), target: '.normal', actions: forSlot('setLastMessage') },
        onError('hasResetTime', 'limited'),
        onError('canBackOff', 'backingOff'),
        onError('errorNeedsUser', 'needsUser'),
      ],
    },
    states: {
      normal: { description: 'No error is known.' },
      failed: {
        description: 'The last turn ended with an error, and no turn has started since.',
        initial: 'backingOff',
        on: {
          'session.turnStarted': { guard: forSlot('isOwnSession'), target: normal },
          stabilize: { guard: forSlot('hasFailedSessionEnded'), target: normal },
          retry: { guard: forSlot('canRetry'), ...continueNow },
        },
        states: {
          backingOff: {
            description: 'After a server or network error. The agent is continued up to three times.',
            after: { [`${slot}BackoffTimeout`]: 'due' },
          },
          limited: {
            description: 'Deliveries wait for the usage limit to reset. A CLI that continues by itself gets none.',
            after: {
              [`${slot}ResetTimeout`]: [
                { guard: forSlot('continuesByItself'), target: 'needsUser' },
                { target: 'due' },
              ],
            },
          },
          needsUser: {
            description: 'A sign-in error, a limit with no known reset, or an error that outlasted the continuations.',
            on: slot === 'planner' ? { say: continueNow } : {},
          },
          due: {
            description: 'The wait is over. The agent is continued if it has unfinished work.',
            on: {
              stabilize: [
                { guard: forSlot('needsContinuation'), target: 'continuing', actions: forSlot('queueContinuation') },
                { target: normal },
              ],
            },
          },
          continuing: {
            description: 'A notice that tells the agent to continue is pending.',
            on: { stabilize: { guard: forSlot('hasContinuationEnded'), target: normal } },
          },
        },
      },
    },
  });
}

export const plannerTurn = createTurnRegion('planner');
export const executorTurn = createTurnRegion('executor');
