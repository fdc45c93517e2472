import * as fc from 'fast-check';
import { getStateNodes } from 'xstate/graph';
import { describe, expect, it, vi } from 'vitest';
import { charts } from '#machines/engine/system';
import { getStateKey } from './state-key.ts';
import { exploreScenario, getPathTo } from './explore.ts';
import { loadStoredPaths } from './paths.ts';
import { Counterexample, runCommand, runCommands } from './run-command.ts';
import { scenarios } from './scenarios/index.ts';
import { disablePrecondition, isTreeState, transitions } from './transitions.ts';

/** Excludes the scenario's `initialCommands`. */
const MAX_COUNTEREXAMPLE_LENGTH = 8;

/** The first test that calls `listGraphs` explores every scenario. */
vi.setConfig({ testTimeout: 900_000 });

const graphCache = new Map();
const getGraph = (scenario) =>
  graphCache.get(scenario) ?? graphCache.set(scenario, exploreScenario(scenario)).get(scenario);
const listGraphs = () => scenarios.map(getGraph);

const listUncovered = (covered) => transitions.map(({ id }) => id).filter((id) => !covered.has(id));

describe.each(scenarios)('$title', (scenario) => {
  it('keeps every invariant in every state, and the recovery policy leads to READY', () => {
    expect(getGraph(scenario).nodes.length).toBeGreaterThan(1);
  });

  it('behaves alike in all the states that share a state key', async () => {
    const [root] = getGraph(scenario).nodes;
    const checkWalk = (choices) => {
      let [node, { modelState }] = [root, root];
      for (const choice of choices) {
        if (node.edges.length === 0) return;
        const { command, to } = node.edges[choice % node.edges.length];
        ({ modelState } = runCommand(scenario, modelState, command));
        expect(getStateKey(modelState, scenario), command.description).toBe(to.key);
        node = to;
      }
    };
    await fc.assert(fc.property(fc.array(fc.nat(999), { maxLength: 60, size: 'max' }), checkWalk), {
      seed: 5,
      numRuns: 25,
    });
  });
});

describe('the scenarios together', () => {
  it('take every transition of every chart', () => {
    const covered = new Set();
    for (const { initialResults, nodes } of listGraphs()) {
      for (const step of [...initialResults, ...nodes.flatMap(({ edges }) => edges)])
        step.transitions.forEach((id) => covered.add(id));
      for (const { preconditionMatches } of nodes)
        preconditionMatches.forEach(({ precondition }) => covered.add(precondition));
    }
    expect(listUncovered(covered)).toEqual([]);
  });

  it('enter every state of every chart', () => {
    const entered = new Set();
    for (const { modelState } of listGraphs().flatMap(({ nodes }) => nodes)) {
      for (const { chart, since } of Object.values(modelState.system.actors)) {
        for (const path in since) entered.add(`${chart}.${path}`);
      }
    }
    // A transient state is left within the step that enters it, so it is seen only as the source of a transition.
    for (const edge of listGraphs().flatMap(({ nodes }) => nodes.flatMap(({ edges }) => edges))) {
      for (const id of edge.transitions) entered.add(id.split(' ')[0]);
    }
    const states = Object.values(charts).flatMap((chart) => getStateNodes(chart).map(({ id }) => id));
    expect(states.filter((id) => !isTreeState(id) && !entered.has(id))).toEqual([]);
  });
});

describe('the stored paths', () => {
  it('take every transition of every chart; if not, run `npm run scenarios -- --generate`', () => {
    const covered = loadStoredPaths().flatMap((path) =>
      path.runModel().flatMap((commandResult) => commandResult.transitions),
    );
    expect(listUncovered(new Set(covered))).toEqual([]);
  });
});

describe('with one precondition disabled, the invariants fail on a short path', () => {
  /** A mutant behaves like the original until the precondition first matches, so it is tested only in those states. */
  const witnesses = new Map();
  function listWitnesses(id) {
    for (const { scenario, nodes } of witnesses.size === 0 ? listGraphs() : []) {
      for (const node of nodes) {
        for (const { precondition, command } of node.preconditionMatches) {
          if (!witnesses.has(precondition)) witnesses.set(precondition, []);
          witnesses.get(precondition).push({ scenario, node, command });
        }
      }
    }
    return witnesses.get(id).sort((a, b) => a.node.depth - b.node.depth);
  }

  function findCounterexample(precondition) {
    const mutant = disablePrecondition(precondition);
    for (const { scenario, node, command } of listWitnesses(precondition.id)) {
      try {
        runCommand(scenario, node.modelState, command, mutant);
      } catch (error) {
        if (!(error instanceof Counterexample)) throw error;
        return { length: node.depth + 1, replay: () => runCommands(scenario, [...getPathTo(node), command], mutant) };
      }
    }
    throw new Error(`No invariant fails with precondition ${precondition.id} disabled.`);
  }

  it.each(transitions.filter(({ isPrecondition }) => isPrecondition))('$id ($guard)', (precondition) => {
    const { length, replay } = findCounterexample(precondition);
    expect(length).toBeLessThanOrEqual(MAX_COUNTEREXAMPLE_LENGTH);
    expect(replay).toThrow(Counterexample);
  });
});
