import { getStateNodes } from 'xstate/graph';
import { describe, expect, it, vi } from 'vitest';
import { charts } from '#machines/engine/system';
import { Counterexample } from './run-command.ts';
import { exploreTreeScenario, runTreeCommand } from './subtasks/explore.ts';
import { treeScenarios } from './subtasks/scenarios.ts';
import { disablePrecondition, isTreeState, treeTransitions } from './transitions.ts';

vi.setConfig({ testTimeout: 300_000 });

const graphCache = new Map();
const getGraph = (scenario) => graphCache.getOrInsertComputed(scenario, exploreTreeScenario);
const listGraphs = () => treeScenarios.map(getGraph);

it.each(treeScenarios)('$name: $title', (scenario) => {
  expect(getGraph(scenario).stateCount).toBeGreaterThan(1);
});

describe('the scenarios together', () => {
  it('take every transition of the protocol between parent and child', () => {
    const covered = new Set(
      listGraphs().flatMap(({ transitions, witnesses }) => [...transitions, ...witnesses.keys()]),
    );
    expect(treeTransitions.map(({ id }) => id).filter((id) => !covered.has(id))).toEqual([]);
  });

  it('enter every state of it', () => {
    const entered = new Set(
      listGraphs().flatMap(({ states, transitions }) => [...states, ...[...transitions].map((id) => id.split(' ')[0])]),
    );
    const states = Object.values(charts).flatMap((chart) => getStateNodes(chart).map(({ id }) => id));
    expect(states.filter((id) => isTreeState(id) && !entered.has(id))).toEqual([]);
  });
});

describe('with one precondition disabled, the invariants fail', () => {
  it.each(treeTransitions.filter(({ isPrecondition }) => isPrecondition))('$id ($guard)', (precondition) => {
    const mutant = disablePrecondition(precondition);
    const witnesses = listGraphs().flatMap((graph) => graph.witnesses.get(precondition.id) ?? []);
    expect(() => {
      for (const { scenario, node, command } of witnesses) runTreeCommand(scenario, node, command, mutant);
    }).toThrow(Counterexample);
  });
});
