/** Reads a machine's states and transitions into plain data. */
import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition } from 'xstate';
import type { PreconditionMeta } from '#machines/engine/preconditions';
import { getTransitionId } from '#machines/engine/configuration';
import type { Chart, Transition } from '../../web/inspector/charts/chart.ts';

export const getStatePath = (node: AnyStateNode): string => node.path.join('.');
export const listChildStates = (node: AnyStateNode): AnyStateNode[] => Object.values(node.states);
export const listStateNodes = (node: AnyStateNode): AnyStateNode[] => [
  node,
  ...listChildStates(node).flatMap(listStateNodes),
];

/** A guard or an action, with its parameter if it has one: `shows(idle)`. */
function formatReference(reference: unknown): string {
  if (typeof reference === 'string') return reference;
  const { type, params } = reference as { type: string; params?: unknown };
  return typeof params === 'string' ? `${type}(${params})` : type;
}

/** XState adds entry actions of its own for each `after`, and those are functions. */
const listActionNames = (actions: readonly unknown[]) =>
  actions.filter((action) => typeof action !== 'function').map(formatReference);

function formatTrigger(definition: AnyTransitionDefinition): string[] {
  const { eventType, guard } = definition;
  const condition = guard ? [`[${formatReference(guard)}]`] : [];

  // `stabilize` is an internal event that is evaluated against the other actors' states, so only the guard is shown.
  if (eventType === 'stabilize') return guard ? condition : ['[else]'];
  return ['delay' in definition ? `after ${String(definition.delay)}` : eventType, ...condition];
}

function toTransition(definition: AnyTransitionDefinition): Transition {
  const { precondition } = (definition.meta ?? {}) as Partial<PreconditionMeta>;
  const target = definition.target?.[0];
  return {
    id: getTransitionId(definition),
    source: getStatePath(definition.source),
    event: definition.eventType,
    trigger: formatTrigger(definition),
    guard: definition.guard && formatReference(definition.guard),
    target: target && getStatePath(target),
    actions: listActionNames(definition.actions),
    rule: precondition === 'ignore' ? 'repeat' : precondition?.reject,
  };
}

export function getChartOutline(machine: AnyStateMachine): Pick<Chart, 'states' | 'transitions'> {
  const nodes = listStateNodes(machine.root);
  return {
    states: nodes.map((node) => ({
      path: getStatePath(node),
      description: node.description ?? '',
      entry: listActionNames(node.entry),
    })),
    transitions: nodes.flatMap((node) => [...node.transitions.values()].flat().map(toTransition)),
  };
}
