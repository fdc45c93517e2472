/** `npm run scenarios`: lists the generated scenarios, runs one, or generates them anew. */
import { writeFileSync } from 'node:fs';
import { Command } from 'commander';
import { createTandem } from '../support/tandem.ts';
import { exploreScenario } from './explore.ts';
import { formatResult } from './expected-errors.ts';
import { generatePaths, PATHS_FILE, createRandomPath, loadStoredPaths } from './paths.ts';
import { startServer } from './conformance/fixture.ts';
import { runConformanceTest } from './conformance/run-test.ts';
import { scenarios } from './scenarios/index.ts';
import { transitions } from './transitions.ts';

function formatOutcome({ steps: [{ ruling }], modelState: { derived, lifecycle } }) {
  if (ruling) return formatResult(ruling);
  if (lifecycle === 'deleted') return 'gone';
  return [derived.state, derived.round && `${derived.round.id} ${derived.round.status}`].filter(Boolean).join(', ');
}

const formatLine = (commandResult, index) =>
  `${String(index + 1).padStart(4)}. ${commandResult.command.description} → ${formatOutcome(commandResult)}`;
const formatHeading = ({ name, scenario }) => `${name}: ${scenario.title}`;

function printPaths() {
  for (const path of loadStoredPaths())
    console.log([formatHeading(path), ...path.runModel().map(formatLine), ''].join('\n'));
}

function findPath(name, seed) {
  if (seed === undefined) return loadStoredPaths().find((path) => path.name === name);
  if (!/^\d+$/.test(seed)) program.error(`--seed must be a non-negative integer, not "${seed}".`);
  const scenario = scenarios.find((candidate) => candidate.name === name.replace(/-\d+$/, ''));
  return scenario && createRandomPath(exploreScenario(scenario), Number(seed));
}

async function runPath(name, seed) {
  const path = await findPath(name.trim().toLowerCase(), seed);
  if (!path) program.error(`There is no scenario "${name}". \`npm run scenarios\` lists them.`);
  console.log(formatHeading(path));
  let index = 0;
  const printResult = (commandResult) => console.log(formatLine(commandResult, index++));
  if (!path.scenario.isConformance) {
    path.runModel().forEach(printResult);
    return console.log('Every invariant held. Real processes cannot be made to follow this path.');
  }

  const tandem = createTandem();
  try {
    await runConformanceTest(await startServer(tandem), path, { afterCommand: printResult });
  } finally {
    await tandem.dispose();
  }
  return console.log('Every invariant held, and the real server agreed with the model after every command.');
}

function regeneratePaths() {
  const graphs = scenarios.map(exploreScenario);
  const paths = generatePaths(graphs, transitions);
  writeFileSync(PATHS_FILE, `${JSON.stringify(paths, null, 2)}\n`);

  const covered = new Set();
  const rows = graphs.map(({ scenario, nodes }) => {
    const scenarioPaths = loadStoredPaths().filter((path) => path.scenario === scenario);
    for (const commandResult of scenarioPaths.flatMap((path) => path.runModel()))
      commandResult.transitions.forEach((id) => covered.add(id));
    return {
      scenario: scenario.name,
      states: nodes.length,
      edges: nodes.reduce((sum, { edges }) => sum + edges.length, 0),
      paths: scenarioPaths.length,
      commands: scenarioPaths.reduce((sum, { descriptions }) => sum + descriptions.length, 0),
      [`transitions so far, of ${transitions.length}`]: covered.size,
    };
  });
  console.table(rows);
}

const program = new Command('npm run scenarios --')
  .description('Lists the scenarios that were generated from the charts, or runs one.')
  .argument('[name]', 'the scenario to run')
  .option('--seed <number>', 'take a random path within the same bounds instead')
  .option('--generate', 'explore the charts, and write test/model/paths.json anew')
  .action((name, options) =>
    options.generate ? regeneratePaths() : name ? runPath(name, options.seed) : printPaths(),
  );

await program.parseAsync();
