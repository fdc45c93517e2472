/**
 * A configuration is a set of active states. A chart has few that occur, so whatever depends on the configuration alone
 * is computed once.
 */
import type { AnyMachineSnapshot, AnyStateMachine, AnyStateNode, AnyTransitionDefinition, StateValue } from 'xstate';
import { isPrecondition } from './preconditions.ts';

/** What the active states do with one event type. Each list is one state's transitions, in the order of their guards. */
export interface Handlers {
  all: AnyTransitionDefinition[][];
  /** The lists that hold a precondition. */
  preconditions: AnyTransitionDefinition[][];
  /** The lists that hold an effective transition. */
  transitions: AnyTransitionDefinition[][];
  /** The ids of those that are neither a precondition, nor a `stabilize` transition whose targets are all active. */
  effective: Set<string>;
}

export interface Configuration {
  chart: AnyStateMachine;
  value: StateValue;
  paths: string[];
  /** It has no context. */
  snapshot: AnyMachineSnapshot;
  getHandlers(eventType: string): Handlers;
}

export function listStatePaths(value: StateValue | undefined): string[] {
  if (typeof value === 'string') return [value];
  return Object.entries(value ?? {}).flatMap(([key, inner]) => [
    key,
    ...listStatePaths(inner).map((path) => `${key}.${path}`),
  ]);
}

const transitionIds = new WeakMap<AnyTransitionDefinition, string>();

const createTransitionId = (definition: AnyTransitionDefinition) => {
  const { source, eventType } = definition;
  return `${source.id} ${eventType} ${source.transitions.get(eventType)?.indexOf(definition)}`;
};

/** Identifies a transition by its source, its event type and its index among the alternatives: `slot.launching stabilize 2`. */
export const getTransitionId = (definition: AnyTransitionDefinition): string =>
  transitionIds.getOrInsertComputed(definition, createTransitionId);

function createHandlers(activeNodes: AnyStateNode[], eventType: string): Handlers {
  const isAlreadyInTarget = (transition: AnyTransitionDefinition) =>
    transition.eventType === 'stabilize' && transition.target?.every((node) => activeNodes.includes(node)) === true;
  const isEffective = (transition: AnyTransitionDefinition) =>
    !isPrecondition(transition) && !isAlreadyInTarget(transition);
  const all = activeNodes
    .map((node) => [eventType, '*'].flatMap((descriptor) => node.transitions.get(descriptor) ?? []))
    .filter((list) => list.length > 0);
  return {
    all,
    preconditions: all.filter((list) => list.some(isPrecondition)),
    transitions: all.filter((list) => list.some(isEffective)),
    effective: new Set(all.flat().filter(isEffective).map(getTransitionId)),
  };
}

function createConfiguration(chart: AnyStateMachine, partialValue: StateValue): Configuration {
  const snapshot: AnyMachineSnapshot = chart.resolveState({ value: partialValue, context: {} });
  const value = snapshot.value as StateValue;
  const paths = listStatePaths(value);
  const activeNodes = [chart.root, ...paths.map((path) => chart.getStateNodeById(`${chart.id}.${path}`))];
  const handlers = new Map<string, Handlers>();
  const createForEvent = (eventType: string) => createHandlers(activeNodes, eventType);
  const getHandlers = (eventType: string) => handlers.getOrInsertComputed(eventType, createForEvent);
  return { chart, value, paths, snapshot, getHandlers };
}

const configurationsByJson = new WeakMap<AnyStateMachine, Map<string, Configuration>>();

/** An actor that `step` returned has its configuration's own `value`, so it is found without serializing that. */
const configurationsByValue = new WeakMap<object, Configuration>();

/** Throws when `value` names a state that `chart` does not have. */
export function getConfiguration(chart: AnyStateMachine, value: StateValue): Configuration {
  const known = typeof value === 'object' ? configurationsByValue.get(value) : undefined;
  if (known?.chart === chart) return known;

  const configuration = configurationsByJson
    .getOrInsertComputed(chart, () => new Map())
    .getOrInsertComputed(typeof value === 'string' ? value : JSON.stringify(value), () =>
      createConfiguration(chart, value),
    );
  if (typeof configuration.value === 'object') configurationsByValue.set(configuration.value, configuration);
  return configuration;
}
