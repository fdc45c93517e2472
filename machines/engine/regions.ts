/**
 * XState's cost for a transition grows with the number of active states, in every parallel region. An event changes few
 * regions, so it is applied to a chart that has only those. The result is the same as for the whole chart.
 */
import {
  createMachine,
  type AnyActorScope,
  type AnyMachineSnapshot,
  type AnyStateMachine,
  type AnyStateNodeConfig,
  type AnyTransitionDefinition,
  type StateValueMap,
} from 'xstate';
import { evaluateGuard } from 'xstate/guards';
import { getConfiguration, type Configuration } from './configuration.ts';
import { isPrecondition } from './preconditions.ts';
import type { Actor } from './system.ts';
import { findEnabledTransition, hasEnabledTransition } from './transitions.ts';

type Event = { type: string };

/** The whole chart's snapshot during the current transition. Transitions are synchronous and never nested. */
let wholeSnapshot: AnyMachineSnapshot;

const pickRegions = <Value>(byRegion: Partial<Record<string, Value>>, regions: string[]) =>
  Object.fromEntries(regions.map((region) => [region, byRegion[region]]));

/** Its guards are evaluated in the whole chart, so that `stateIn` can name any region. */
function createPartialChart(chart: AnyStateMachine, regions: string[]): AnyStateMachine {
  const config = chart.config as AnyStateNodeConfig;
  const states = pickRegions(config.states ?? {}, regions);
  const guards = Object.keys(chart.implementations.guards).map((type) => [
    type,
    ({ context, event }: { context: Actor['context']; event: Event }, params: unknown) =>
      evaluateGuard({ type, params } as never, context, event, wholeSnapshot),
  ]);
  return createMachine(
    { ...config, states } as never,
    { ...chart.implementations, guards: Object.fromEntries(guards) } as never,
  );
}

const partialCharts = new WeakMap<AnyStateMachine, Map<string, AnyStateMachine>>();

interface PartialConfiguration {
  configuration: Configuration;
  /** The whole chart's configuration, by the partial configuration that a transition led to. */
  results: Map<Configuration, Configuration>;
}

const partialConfigurations = new WeakMap<Configuration, Map<string, PartialConfiguration>>();

function getPartialConfiguration(whole: Configuration, regions: string[]): PartialConfiguration {
  const key = regions.join();
  return partialConfigurations
    .getOrInsertComputed(whole, () => new Map())
    .getOrInsertComputed(key, () => {
      const chart = partialCharts
        .getOrInsertComputed(whole.chart, () => new Map())
        .getOrInsertComputed(key, () => createPartialChart(whole.chart, regions));
      const value = pickRegions(whole.value as StateValueMap, regions);
      return { configuration: getConfiguration(chart, value), results: new Map() };
    });
}

/** The top-level regions in which `event` enables a transition of a state that has transitions of `kind`. */
function listEnabledRegions(
  configuration: Configuration,
  actor: Actor,
  event: Event,
  kind: 'all' | 'preconditions',
): string[] {
  if (configuration.chart.root.type !== 'parallel') return [];
  const regions: string[] = [];
  for (const transitions of configuration.getHandlers(event.type)[kind]) {
    const region = transitions[0]?.source.path[0];
    if (region === undefined || region === regions.at(-1)) continue;
    if (findEnabledTransition(transitions, configuration, actor, event)) regions.push(region);
  }
  return regions;
}

export interface NextState {
  configuration: Configuration;
  context: unknown;
}

function transitionChart({ chart, snapshot }: Configuration, { context }: Actor, event: Event, scope: AnyActorScope) {
  const next: AnyMachineSnapshot = chart.transition({ ...snapshot, context }, event, scope);
  return { configuration: getConfiguration(chart, next.value), context: next.context as unknown };
}

/** Applies `event` to `actor`, which is in the configuration `whole`. */
export function transitionRegions(whole: Configuration, actor: Actor, event: Event, scope: AnyActorScope): NextState {
  const regions = listEnabledRegions(whole, actor, event, 'all');
  if (regions.length === 0) return transitionChart(whole, actor, event, scope);

  wholeSnapshot = whole.snapshot;
  const { configuration: partial, results } = getPartialConfiguration(whole, regions);
  const { configuration, context } = transitionChart(partial, actor, event, scope);
  const mergeRegions = () =>
    getConfiguration(whole.chart, { ...(whole.value as StateValueMap), ...(configuration.value as StateValueMap) });
  return { configuration: results.getOrInsertComputed(configuration, mergeRegions), context };
}

/** The first precondition that `event` enables in `actor`. */
export function findEnabledPrecondition(
  chart: AnyStateMachine,
  actor: Actor,
  event: Event,
): AnyTransitionDefinition | undefined {
  if (!hasEnabledTransition(chart, actor, event, 'preconditions')) return undefined;
  const whole = getConfiguration(chart, actor.value);
  const regions = listEnabledRegions(whole, actor, event, 'preconditions');
  wholeSnapshot = whole.snapshot;
  const configuration = regions.length > 0 ? getPartialConfiguration(whole, regions).configuration : whole;
  return configuration.chart
    .getTransitionData({ ...configuration.snapshot, context: actor.context }, event)
    .find(isPrecondition);
}
