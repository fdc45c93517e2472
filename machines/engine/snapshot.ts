/** Runs one chart as a pure function: from a stored actor and an event to the next stored actor and its outputs. */
import {
  createActor,
  type AnyActorScope,
  type AnyMachineSnapshot,
  type AnyStateMachine,
  type ExecutableActionObject,
  type InspectionEvent,
  type StateValue,
} from 'xstate';
import type { Output } from '../outputs.ts';
import { getConfiguration, getTransitionId, listStatePaths } from './configuration.ts';
import { transitionRegions, type NextState } from './regions.ts';
import type { Actor, ChartName } from './system.ts';

export interface TransitionResult {
  actor: Actor;
  /** The ids of the effective transitions that were taken, at most one for each region. */
  transitions: string[];
  outputs: Output[];
  /** Timers in the order in which they were set or, without a delay, cancelled. */
  timers: { name: string; delay?: number }[];
}

/** States that were active in `before` keep their entry time. */
function getEntryTimes(paths: string[], at: number, before?: Actor): Record<string, number> {
  const entered: Partial<Record<string, number>> = before?.since ?? {};
  const since: Record<string, number> = {};
  for (const path of paths) since[path] = entered[path] ?? at;
  return since;
}

/** Creates the record of an actor in `state`, which it entered from `before`. */
export const createActorRecord = (
  chart: ChartName,
  { value, context }: { value: StateValue; context: unknown },
  at: number,
  before?: Actor,
): Actor => ({ chart, value, context, since: getEntryTimes(listStatePaths(value), at, before) }) as Actor;

/** The three built-in actions that the charts use, as XState passes them to the executor, with resolved parameters. */
type BuiltIn =
  | { type: 'xstate.emit'; params: { event: Output } }
  | { type: 'xstate.raise'; params: { id: string; delay: number } }
  | { type: 'xstate.cancel'; params: { sendId: string } };

type Recording = Omit<TransitionResult, 'actor'>;

/** What XState has reported during the current transition. Transitions are synchronous and never nested. */
let recording: Recording = { transitions: [], outputs: [], timers: [] };

function recordAction(executable: ExecutableActionObject): void {
  const action = executable as unknown as BuiltIn;
  if (action.type === 'xstate.emit') recording.outputs.push(action.params.event);
  if (action.type === 'xstate.raise') recording.timers.push({ name: action.params.id, delay: action.params.delay });
  if (action.type === 'xstate.cancel') recording.timers.push({ name: action.params.sendId });
}

function recordMicrostep(inspection: InspectionEvent): void {
  if (inspection.type === '@xstate.microstep')
    recording.transitions.push(...inspection._transitions.map(getTransitionId));
}

/**
 * A scope that executes no action, as in XState's `transition()`. That function creates a new actor for each call,
 * which costs twice as much as the transition itself.
 */
function createInertScope(chart: AnyStateMachine): AnyActorScope {
  const self = createActor(chart, { inspect: recordMicrostep });
  const { id, sessionId, system } = self;
  const noop = () => {};
  const unused = { defer: noop, emit: noop, logger: noop, stopChild: noop };
  return { self, id, sessionId, system, actionExecutor: recordAction, ...unused };
}

const inertScopes = new WeakMap<AnyStateMachine, AnyActorScope>();

function recordTransition(
  chart: AnyStateMachine,
  getNextState: (scope: AnyActorScope) => NextState,
  at: number,
  before?: Actor,
): TransitionResult {
  const scope = inertScopes.getOrInsertComputed(chart, createInertScope);
  recording = { transitions: [], outputs: [], timers: [] };
  const { configuration, context } = getNextState(scope);

  const { value, paths } = configuration;
  const since = before?.value === value ? before.since : getEntryTimes(paths, at, before);
  const actor = { chart: chart.id, value, context, since } as Actor;
  return { actor, transitions: recording.transitions, outputs: recording.outputs, timers: recording.timers };
}

export function getInitialTransition(chart: AnyStateMachine, input: unknown, at: number): TransitionResult {
  function getInitialState(scope: AnyActorScope): NextState {
    const snapshot: AnyMachineSnapshot = chart.getInitialSnapshot(scope, input);
    return { configuration: getConfiguration(chart, snapshot.value), context: snapshot.context };
  }
  return recordTransition(chart, getInitialState, at);
}

export function applyEvent(
  chart: AnyStateMachine,
  actor: Actor,
  event: { type: string },
  at: number,
): TransitionResult {
  const configuration = getConfiguration(chart, actor.value);
  const { effective } = configuration.getHandlers(event.type);
  const result = recordTransition(chart, (scope) => transitionRegions(configuration, actor, event, scope), at, actor);
  result.transitions = result.transitions.filter((id) => effective.has(id));
  return result;
}
