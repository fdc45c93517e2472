/** Summarizes log entries with the charts' identifiers, for the inspector and `tandem replay`. */
import type { StateValue, StateValueMap } from 'xstate';
import type { TaskEvent } from '#machines/events';
import type { TransitionRecord, PreconditionResult } from '#machines/engine/step';

/** Removes the redundant Task id prefix from the Session id in `name`, giving for example `planner#2`. */
export const shortenActorId = (name: string): string =>
  name.replace(/(?<![^:])[^:]+-(planner|executor|terminal\d|shell|run)-(\d+)$/, '$1#$2');

/** `step` returns the same object for equal state values. */
const leafStatesByValue = new WeakMap<StateValueMap, readonly string[]>();

/** The innermost active states: one for each parallel region that has states. */
export function listLeafStates(value: StateValue | undefined): readonly string[] {
  if (typeof value !== 'object') return value === undefined ? [] : [value];
  return leafStatesByValue.getOrInsertComputed(value, () =>
    Object.entries(value).flatMap(([key, inner]) => listLeafStates(inner).map((path) => `${key}.${path}`)),
  );
}

/** Formats the subject and payload fields of `event`. */
export function describeEventDetails(event: TaskEvent): string {
  const details = [
    'session' in event && shortenActorId(event.session),
    'slot' in event && event.slot,
    'delivery' in event && event.delivery,
    'round' in event && event.round,
    'agent' in event && event.agent,
    'reading' in event && (event.reading.dialog ?? event.reading.kind),
    'key' in event && event.key,
    'code' in event && event.code !== null && `code ${event.code}`,
    'signal' in event && event.signal,
    'record' in event && event.record,
    'status' in event && event.status,
    'verdict' in event && event.verdict,
    'outcome' in event && event.outcome,
    'because' in event && event.because,
    // XState names a timer `xstate.after.<delay>.<state>`.
    'timer' in event && `${shortenActorId(event.actor)} ${event.timer.split('.')[2]}`,
  ];
  return details.filter(Boolean).join(' ');
}

export interface StateChange {
  actor: string;
  /** Absent for a new actor. */
  from?: string;
  to: string;
}

/** Each change of state among an entry's reactions. */
export const listStateChanges = (reactions: TransitionRecord[]): StateChange[] =>
  reactions.flatMap(({ actor, from, to }) => {
    if (from === to) return [];
    const before = listLeafStates(from);
    return listLeafStates(to)
      .map((state, region) => ({ actor, from: before[region], to: state }))
      .filter((change) => change.from !== change.to);
  });

/** The ids of the precondition that stopped an event and of the transitions that it caused. */
export const listTransitionIds = ({
  ruling,
  reactions,
}: {
  ruling?: PreconditionResult | null;
  reactions: TransitionRecord[];
}): string[] => [...(ruling ? [ruling.transition] : []), ...reactions.flatMap(({ transitions }) => transitions)];
