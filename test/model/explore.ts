/** Visits every state that a scenario can reach, with `xstate/graph` walking the production `step`. */
import { fromTransition } from 'xstate';
import { getAdjacencyMap } from 'xstate/graph';
import { isOutstanding } from '#machines/selectors/derived-state';
import { checkPreconditions } from '#machines/engine/step';
import { getRecoveryCommand } from './recovery-policy.ts';
import { getStateKey } from './state-key.ts';
import { findResultMismatch } from './invariants.ts';
import { Counterexample, runCommand, runCommands } from './run-command.ts';
import { probes } from './probes.ts';
import { createModelState } from './model-state.ts';

/** Far above the largest scenario. Stops an exploration that a new context counter has made infinite. */
const MAX_EDGES = 5_000_000;

/** The longest recovery path to READY is about half this length. */
const MAX_RECOVERY_COMMANDS = 30;

export const getPathTo = ({ parent, command, initialCommands }) =>
  parent ? [...getPathTo(parent), command] : initialCommands;
const describePathTo = (node) => getPathTo(node).map(({ description }) => description);

function isWithinBounds({ system, derived, outbox }, { maxDeliveries, maxPendingEffects }) {
  const unsettled = derived.deliveries.filter(
    (delivery) => isOutstanding(delivery) || 'uncertain.flagged' in system.actors[`delivery:${delivery.id}`].since,
  );
  return (
    unsettled.length <= maxDeliveries &&
    outbox.filter(({ type }) => type !== 'launch' && type !== 'stop').length <= maxPendingEffects
  );
}

/** Checks every probe's preconditions without applying it. Returns each matching precondition with its probe. */
function runProbes(node) {
  const { modelState } = node;
  const preconditionMatches = [];
  for (const command of modelState.lifecycle === 'deleted' ? [] : probes) {
    const [event] = command.events(modelState);
    if (!event) continue;
    const ruling = checkPreconditions(modelState.system, event, modelState.derived);
    const mismatch = findResultMismatch(modelState, event, ruling);
    if (mismatch) throw new Counterexample(mismatch, [...describePathTo(node), command.description]);
    if (ruling) preconditionMatches.push({ command, precondition: ruling.transition });
  }
  return preconditionMatches;
}

function runFromNode(scenario, node, command) {
  try {
    return runCommand(scenario, node.modelState, command);
  } catch (error) {
    throw (
      error instanceof Counterexample ? error : new Counterexample(String(error.stack), [command.description])
    ).prependPath(describePathTo(node));
  }
}

/** Applies the recovery policy until the Task is READY or ARCHIVED, or its state is in `recoverableKeys`. */
function verifyRecovery(scenario, start, recoverableKeys) {
  const faultFreeScenario = { automaticCommands: [] };
  const path = [];
  let node = start;
  while (
    !['READY', 'ARCHIVED'].includes(node.modelState.derived.state) &&
    !['new', 'provisional'].includes(node.modelState.lifecycle) &&
    !recoverableKeys.has(node.key)
  ) {
    const command = path.push(node.key) <= MAX_RECOVERY_COMMANDS && getRecoveryCommand(node.modelState);
    const modelState = command && runFromNode(faultFreeScenario, node, command)?.modelState;
    if (!modelState) throw new Counterexample('The recovery policy leads to READY', describePathTo(node));
    node = { modelState, key: getStateKey(modelState, scenario), parent: node, command };
  }
  for (const key of path) recoverableKeys.add(key);
}

/** The nodes are in the order in which they were found, so each one's path is a shortest one. */
export function exploreScenario(scenario) {
  const nodes = new Map();
  function getOrCreateNode(modelState, origin) {
    const key = getStateKey(modelState, scenario);
    if (!nodes.has(key)) nodes.set(key, { id: nodes.size, key, modelState, edges: [], ...origin });
    return nodes.get(key);
  }

  const initialResults = runCommands(scenario, scenario.initialCommands);
  const root = getOrCreateNode(initialResults.at(-1)?.modelState ?? createModelState(scenario), {
    initialCommands: scenario.initialCommands,
    depth: 0,
  });

  const logic = fromTransition((node, { command }) => {
    const commandResult = runFromNode(scenario, node, command);
    if (!commandResult || !isWithinBounds(commandResult.modelState, scenario)) return node;
    const to = getOrCreateNode(commandResult.modelState, { parent: node, command, depth: node.depth + 1 });
    node.edges.push({
      command,
      to,
      transitions: commandResult.transitions,
      isBlocked: commandResult.steps[0].ruling !== undefined,
    });
    return to;
  }, root);

  const events = scenario.commands.map((command) => ({ type: command.description, command }));
  getAdjacencyMap(logic, {
    events: ({ context }) => events.filter(({ command }) => command.events(context.modelState).length > 0),
    serializeState: ({ context }) => String(context.id),
    serializeEvent: ({ type }) => type,
    limit: MAX_EDGES,
  });

  const recoverableKeys = new Set();
  for (const node of nodes.values()) {
    node.preconditionMatches = runProbes(node);
    if (!node.modelState.fault) verifyRecovery(scenario, node, recoverableKeys);
  }
  return {
    scenario,
    initialResults,
    nodes: [...nodes.values()],
    findNode: (modelState) => nodes.get(getStateKey(modelState, scenario)),
  };
}
