/** Paths through the explored graphs that together cover every transition. `paths.json` stores their descriptions. */
import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { resumeHost } from './commands/index.ts';
import { runCommand, runCommands } from './run-command.ts';
import { probes } from './probes.ts';
import { scenarios } from './scenarios/index.ts';

export const PATHS_FILE = new URL('paths.json', import.meta.url);

/** A path of this length is not extended. Longer paths would save launches but be harder to read. */
const MAX_COMMANDS = 40;

/** Finds the shortest path from `start` to an edge or probe that takes a transition in `uncovered`. */
function findPathToUncovered({ scenario }, start, uncovered) {
  const pathsByNode = new Map([[start, []]]);
  for (const [node, path] of pathsByNode) {
    const goal =
      node.preconditionMatches.find(
        ({ precondition, command }) =>
          uncovered.has(precondition) && scenario.canProbe(command.events(node.modelState)[0], node.modelState),
      ) ?? node.edges.find(({ transitions }) => transitions.some((id) => uncovered.has(id)));
    if (goal) return [...path, goal.command];
    for (const { command, to } of node.edges) if (!pathsByNode.has(to)) pathsByNode.set(to, [...path, command]);
  }
  return undefined;
}

/** Extends a path greedily to the nearest uncovered transition, and deletes those that it takes from `uncovered`. */
function buildCoveringPath(graph, uncovered) {
  const commandResults = [...graph.initialResults];
  const markCovered = (results) =>
    results.flatMap(({ transitions }) => transitions).filter((id) => uncovered.delete(id));
  let progressCount = markCovered(commandResults).length;
  let [node] = graph.nodes;
  let { modelState } = node;

  for (
    let path;
    commandResults.length < MAX_COMMANDS && (path = node && findPathToUncovered(graph, node, uncovered));
  ) {
    const segment = [];
    for (const command of path) {
      const commandResult = runCommand(graph.scenario, modelState, command);
      if (commandResult) segment.push(commandResult);
      modelState = commandResult?.modelState ?? modelState;
    }
    // A probe can depend on data that the state key omits, so its result can differ between paths to one node.
    if (segment.length < path.length || markCovered(segment).length === 0) break;
    progressCount++;
    commandResults.push(...segment);
    node = graph.findNode(modelState);
  }
  return progressCount > 0 ? appendHostResume(graph.scenario, commandResults) : undefined;
}

/** Appends `resumeHost` if the Session Host is suspended, because its pending requests are only verified then. */
function appendHostResume(scenario, commandResults) {
  const resumeResult = runCommand(scenario, commandResults.at(-1).modelState, resumeHost);
  return resumeResult ? [...commandResults, resumeResult] : commandResults;
}

export function generatePaths(graphs, transitions) {
  const uncovered = new Set(transitions.map(({ id }) => id));
  const paths = {};
  for (const graph of graphs) {
    for (let number = 1, commandResults; (commandResults = buildCoveringPath(graph, uncovered)); number++) {
      paths[`${graph.scenario.name}-${number}`] = commandResults.map(({ command }) => command.description);
    }
  }
  return paths;
}

/** Builds the path that `seed` selects, from commands that no precondition blocks. */
export async function createRandomPath({ scenario, initialResults, nodes: [root] }, seed) {
  const commandResults = [...initialResults];
  let node = root;
  for (const choice of await fc.sample(fc.noBias(fc.nat()), { seed, numRuns: MAX_COMMANDS })) {
    const candidateEdges = node.edges.filter(({ to, isBlocked }) => !isBlocked && to.edges.length > 0);
    const edge = candidateEdges[choice % candidateEdges.length];
    const commandResult =
      edge && runCommand(scenario, commandResults.at(-1)?.modelState ?? root.modelState, edge.command);
    if (!commandResult) break;
    commandResults.push(commandResult);
    node = edge.to;
  }
  return {
    name: `${scenario.name} with seed ${seed}`,
    scenario,
    runModel: () => appendHostResume(scenario, commandResults),
  };
}

function findCommand({ initialCommands, commands }, description) {
  const command = [...initialCommands, ...commands, ...probes, resumeHost].find(
    (candidate) => candidate.description === description,
  );
  if (!command)
    throw new Error(`Unknown command "${description}" in paths.json. Run \`npm run scenarios -- --generate\`.`);
  return command;
}

export const loadStoredPaths = () =>
  Object.entries(JSON.parse(readFileSync(PATHS_FILE, 'utf8'))).map(([name, descriptions]) => {
    const scenario = scenarios.find((candidate) => candidate.name === name.replace(/-\d+$/, ''));
    return {
      name,
      scenario,
      descriptions,
      runModel: () =>
        runCommands(
          scenario,
          descriptions.map((candidate) => findCommand(scenario, candidate)),
        ),
    };
  });
