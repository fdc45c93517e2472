/** The charts that replay the log entries of storage format 1: the present ones, without the rules added since. */
import { createMachine, type AnyStateMachine, type AnyStateNodeConfig } from 'xstate';
import { charts, type ChartName, type Charts } from '../engine/system.ts';
import { IDLE_TIMEOUT_MS } from '../round/setup.ts';
import { isAddedRegion } from './shape.ts';

const mapStates = (
  { states }: AnyStateNodeConfig,
  map: (state: AnyStateNodeConfig, key: string) => AnyStateNodeConfig,
) => states && Object.fromEntries(Object.entries(states).map(([key, state]) => [key, map(state, key)]));

const removeTransitions = (state: AnyStateNodeConfig): AnyStateNodeConfig => ({
  ...state,
  on: undefined,
  after: undefined,
  states: mapStates(state, removeTransitions),
});

function disableAddedRegions<Chart extends AnyStateMachine>(chart: Chart): Chart {
  const config = chart.config as AnyStateNodeConfig;
  const states = mapStates(config, (state, key) =>
    isAddedRegion(chart.id as ChartName, key) ? removeTransitions(state) : state,
  );
  return createMachine({ ...config, states } as never, chart.implementations as never) as unknown as Chart;
}

export const createFormat1Charts = (): Charts => ({
  ...charts,
  task: disableAddedRegions(charts.task.provide({ guards: { awaitsPromptAfterInterrupt: () => false } })),
  round: disableAddedRegions(charts.round.provide({ delays: { idleTimeout: IDLE_TIMEOUT_MS } })),
  session: charts.session.provide({ guards: { submitsDelivery: () => false, isInterrupted: () => false } }),
  delivery: charts.delivery.provide({
    guards: {
      // A message ended with its Session like any other delivery.
      isPlannerMessage: () => false,
      leavesDraft: () => false,
      awaitsSubmitKey: () => false,
    },
  }),
});
