/** Finds out what an event would do in a stored actor, without doing it. */
import type { AnyStateMachine, AnyTransitionDefinition } from 'xstate';
import { evaluateGuard } from 'xstate/guards';
import { getConfiguration, getTransitionId, type Configuration } from './configuration.ts';
import { isPrecondition } from './preconditions.ts';
import type { Actor } from './system.ts';

type Event = { type: string };

/** The first of one state's `transitions` whose guard holds. */
export function findEnabledTransition(
  transitions: AnyTransitionDefinition[],
  { snapshot }: Configuration,
  actor: Actor,
  event: Event,
): AnyTransitionDefinition | undefined {
  for (const transition of transitions) {
    if (!transition.guard || evaluateGuard(transition.guard, actor.context, event, snapshot)) return transition;
  }
  return undefined;
}

/**
 * Whether an active state's first enabled transition is of the given kind. Most events change nothing in most actors,
 * and XState visits every active state to find that out, so it is asked only if this holds.
 */
export function hasEnabledTransition(
  chart: AnyStateMachine,
  actor: Actor,
  event: Event,
  kind: 'preconditions' | 'transitions',
): boolean {
  const configuration = getConfiguration(chart, actor.value);
  const handlers = configuration.getHandlers(event.type);
  for (const transitions of handlers[kind]) {
    const enabled = findEnabledTransition(transitions, configuration, actor, event);
    if (!enabled) continue;
    if (kind === 'preconditions' ? isPrecondition(enabled) : handlers.effective.has(getTransitionId(enabled)))
      return true;
  }
  return false;
}
