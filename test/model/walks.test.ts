/** Long random histories, with every command of every scenario and none of the exploration's bounds. */
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { transition } from 'xstate';
import { applyEvent } from '#machines/engine/snapshot';
import { charts } from '#machines/engine/system';
import { TaskEvent } from '#machines/events';
import { isOutstanding } from '#machines/selectors/derived-state';
import { step } from '#machines/engine/step';
import { getRecoveryCommand } from './recovery-policy.ts';
import { Counterexample, runCommand } from './run-command.ts';
import { probes } from './probes.ts';
import { modelOnlyScenarios } from './scenarios/model-only.ts';
import { createModelState } from './model-state.ts';

const seed = Number(process.env.SEED ?? 5);
const getRunOptions = (baseRunCount) => ({ seed, numRuns: baseRunCount * Number(process.env.WALKS ?? 1) });

const allCommands = [
  ...new Set(
    modelOnlyScenarios.flatMap(({ initialCommands, commands, automaticCommands }) => [
      ...initialCommands,
      ...commands,
      ...automaticCommands,
    ]),
  ),
];
const unorderedScenario = { automaticCommands: [] };

/** A uniformly random walk seldom reaches READY, so choices favour the recovery policy and one base scenario. */
const anyWalk = fc.record({
  name: fc.constantFrom(...modelOnlyScenarios.map(({ name }) => name)),
  choices: fc.array(
    fc.tuple(fc.constantFrom('recovery', 'scenario', 'scenario', 'scenario', 'any', 'probe'), fc.nat(9999)),
    {
      maxLength: 200,
      size: 'max',
    },
  ),
});

/** Limits shrinking, because each attempt reruns the walk from the start. */
const walks = fc.limitShrink(anyWalk, 400);

function runWalk({ name, choices }) {
  const baseScenario = modelOnlyScenarios.find((scenario) => scenario.name === name);
  const commandResults = [];
  let modelState = createModelState({ mode: baseScenario.mode, roundLimit: 3 });
  for (const [source, choice] of choices) {
    const needsRecovery =
      source === 'recovery' && modelState.lifecycle !== 'new' && modelState.derived.state !== 'READY';
    const pool = { any: allCommands, probe: probes }[source] ?? [
      ...baseScenario.initialCommands.slice(0, 2),
      ...baseScenario.commands,
      ...baseScenario.automaticCommands,
    ];
    const possible = pool.filter((command) => command.events(modelState).length > 0);
    const command = needsRecovery ? getRecoveryCommand(modelState) : possible[choice % possible.length];
    try {
      const commandResult = command && runCommand(unorderedScenario, modelState, command);
      if (commandResult) commandResults.push(commandResult);
      modelState = commandResult?.modelState ?? modelState;
    } catch (error) {
      throw error instanceof Counterexample
        ? error.prependPath(commandResults.map((commandResult) => commandResult.command.description))
        : error;
    }
  }
  return commandResults.flatMap(({ steps }) => steps);
}

const roundTripJson = (value) => JSON.parse(JSON.stringify(value));

function deepFreeze(value) {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

describe('any history of a Task', () => {
  it('keeps every invariant', async () => {
    const statuses = new Set();
    await fc.assert(
      fc.property(walks, (choices) => runWalk(choices).forEach(({ after }) => statuses.add(after.round?.status))),
      getRunOptions(100),
    );
    expect(statuses.intersection(new Set(['APPROVED', 'CHANGES_REQUESTED']))).not.toEqual(new Set());
  });

  it('is the same when its events and actors are stored and read back at every step, and is never changed in place', async () => {
    const isReproducible = (choices) => {
      for (const { before, event, system, effects, timelineEntries } of runWalk(choices)) {
        const outcome = step(deepFreeze(roundTripJson(before.system)), TaskEvent.parse(roundTripJson(event)), 0);
        expect(JSON.stringify([outcome.effects, outcome.timelineEntries])).toBe(
          JSON.stringify([effects, timelineEntries]),
        );
        expect(roundTripJson(outcome.system)).toEqual(roundTripJson(system));
      }
    };
    await fc.assert(fc.property(walks, isReproducible), getRunOptions(12));
  });

  it("changes a chart with parallel regions exactly as XState's `transition` changes the whole chart", async () => {
    const comparedCharts = new Set();
    function compareWithXState(actor, event) {
      const chart = charts[actor.chart];
      const [expected, actions] = transition(chart, chart.resolveState(actor), event);
      const { actor: next, outputs, timers } = applyEvent(chart, actor, event, 0);
      const listParams = (...types) => actions.filter(({ type }) => types.includes(type)).map(({ params }) => params);
      expect([next.value, next.context]).toEqual([expected.value, expected.context]);
      expect(outputs).toEqual(listParams('xstate.emit').map((params) => params.event));
      expect(timers.map(({ name }) => name)).toEqual(
        listParams('xstate.raise', 'xstate.cancel').map(({ id, sendId }) => id ?? sendId),
      );
      if (next.value !== actor.value) comparedCharts.add(chart.id);
    }
    function compareWalk(choices) {
      for (const { before, after, event, ruling } of runWalk(choices)) {
        for (const actor of [before.system.actors.task, before.system.actors.round]) {
          if (!ruling) compareWithXState(actor, { ...event, derived: before.derived, at: 0 });
          compareWithXState(actor, { type: 'stabilize', derived: after.derived, at: 0 });
        }
      }
    }
    await fc.assert(fc.property(walks, compareWalk), getRunOptions(12));
    expect(comparedCharts).toEqual(new Set(['task', 'round']));
  });

  it('leaves a bounded number of actors, and no timer without its actor', async () => {
    const isSizeBounded = (choices) =>
      runWalk(choices).every(({ after: { system, derived } }) => {
        const waiting = derived.deliveries.filter(isOutstanding);
        // Seven for the Task, its slots and their Sessions; eight ended deliveries; two roles and an instruction.
        const isBounded = Object.keys(system.actors).length <= 7 + 8 + 3 + waiting.length;
        return isBounded && system.timers.every(({ actor }) => actor in system.actors);
      });
    await fc.assert(fc.property(walks, isSizeBounded), getRunOptions(30));
  });
});
