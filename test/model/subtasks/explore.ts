/** Visits every state that a scenario can reach, breadth first, with the production `step`. */
import { checkPreconditions } from '#machines/engine/step';
import { Counterexample, listTransitions } from '../run-command.ts';
import { probes } from './commands.ts';
import { findResultMismatch } from './expected-results.ts';
import { findTreeViolation } from './invariants.ts';
import { applyTreeInput, createTreeState, getParent, getTreeKey, listMessages } from './tree-state.ts';

/** A note can be repeated without end, and a planner in a turn takes none. */
const MAX_PENDING_DELIVERIES = 2;

/** Runs `command`, then the scenario's `automaticCommands`. Throws a `Counterexample` that ends with `command`. */
export function runTreeCommand(scenario, { treeState: initialState, path }, command, charts) {
  const steps = [];
  let treeState = initialState;
  const findAutomaticInputs = () =>
    scenario.automaticCommands
      .values()
      .map((next) => next.listInputs(treeState))
      .find(({ length }) => length > 0);

  for (let inputs = command.listInputs(treeState); inputs?.length; inputs = findAutomaticInputs()) {
    for (const input of inputs) {
      const treeStep = applyTreeInput(treeState, input, charts);
      const violation = findTreeViolation(treeStep, charts);
      if (violation) throw new Counterexample(violation, [...path, command.description]);
      steps.push(treeStep);
      treeState = treeStep.after;
    }
  }
  return { treeState, path: [...path, command.description], steps };
}

const isWithinBounds = (treeState, { maxMessages }) =>
  listMessages(treeState).length <= maxMessages &&
  getParent(treeState).derived.deliveries.filter(({ state }) => state === 'queued').length <= MAX_PENDING_DELIVERIES;

/** `witnesses` has, by a precondition's id, the nodes and commands at which it decided. */
export function exploreTreeScenario(scenario) {
  const transitions = new Set();
  const states = new Set();
  const witnesses = new Map();

  function runAndRecord(node, command) {
    const { steps, ...next } = runTreeCommand(scenario, node, command);
    for (const treeStep of steps) {
      for (const id of listTransitions(treeStep)) transitions.add(id);
      for (const { actor } of treeStep.reactions) {
        const { chart, since = {} } = treeStep.system.actors[actor] ?? {};
        for (const path in since) states.add(`${chart}.${path}`);
      }
      // The invariants deliver each message a second time.
      const repeat = treeStep.job?.effect.type === 'sendToTask' && checkPreconditions(treeStep.system, treeStep.event);
      if (repeat) witnesses.getOrInsert(repeat.transition, []).push({ scenario, node, command });
    }
    return next;
  }

  function runProbes(node) {
    for (const command of probes) {
      const [input] = command.listInputs(node.treeState);
      if (!input) continue;
      const { system, derived } = node.treeState.tasks[input.taskId];
      const ruling = checkPreconditions(system, input.event, derived);
      const mismatch = findResultMismatch(node.treeState, input, ruling);
      if (mismatch) throw new Counterexample(mismatch, [...node.path, command.description]);
      if (ruling) witnesses.getOrInsert(ruling.transition, []).push({ scenario, node, command });
    }
  }

  const root = scenario.initialCommands.reduce(runAndRecord, { treeState: createTreeState(scenario), path: [] });
  const nodes = new Map([[getTreeKey(root.treeState), root]]);
  for (const node of nodes.values()) {
    runProbes(node);
    for (const command of scenario.commands) {
      const next = runAndRecord(node, command);
      if (next.treeState !== node.treeState && isWithinBounds(next.treeState, scenario))
        nodes.getOrInsert(getTreeKey(next.treeState), next);
    }
  }
  return { stateCount: nodes.size, transitions, states, witnesses };
}
