/** The requests that the real Codex makes as the planner, and how fast a waiting call returns. */
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startModelStub } from '../../fixtures/model/stub.ts';
import type { Script, Turn } from '../../fixtures/model/turn.ts';
import { codexVersions, setUpCodex, type CodexVersion } from '../support/codex.ts';
import { followPlannerRole, threeRounds } from '../support/role-following-model.ts';
import { createTandem } from '../support/tandem.ts';
import { createBenchmarkPair, createTandemWithInstantAgents } from './pair.ts';
import { computeMedian, type Row, type Section } from './section.ts';
import { subscribeToStream } from './stream.ts';

const REQUEST = 'Write the work file.';

/** Lets the server finish the previous step's cleanup. */
const STEP_DELAY_MS = 200;

const largeRound = {
  instruction: 'Write the modules.',
  files: Object.fromEntries(
    Array.from({ length: 200 }, (_, index) => [
      `src/module-${index}.ts`,
      `export const value${index} = ${index};\n`.repeat(30),
    ]),
  ),
  report: 'Wrote the modules.',
};
const REVIEWED_PATH = 'src/module-99.ts';

/** Asks for one file, which must be listed in the waited result, and finishes once it has read that file's diff. */
const reviewOneFile: Script = ({ toolResult }) => {
  if (toolResult === undefined)
    return { tool: 'dispatch', arguments: { instruction: largeRound.instruction, wait: true } };
  if (toolResult.includes('+export const value99 '))
    return { tool: 'finish', arguments: { round: 'round-1', title: 'Write the modules', summary: 'Done.' } };
  return toolResult.includes(REVIEWED_PATH)
    ? { tool: 'changes', arguments: { path: REVIEWED_PATH } }
    : { text: 'The work is complete.' };
};

/** Runs a Task to its end, and returns the planner's requests. */
async function listPlannerRequests(version: CodexVersion, script: Script, steps: object[]): Promise<Turn[]> {
  const model = await startModelStub(script);
  const tandem = createTandem();
  try {
    const home = join(tandem.rootDirectory, 'codex-user');
    const { agent } = setUpCodex({ version, home, model: model.url, trusted: [tandem.repository] });
    tandem.configure({ agents: { codex: agent } });
    tandem.scripted.setBehaviour('executor', { auto: steps });
    await tandem.start();
    const { id } = await tandem.createTask({ prompt: REQUEST });
    await tandem.waitUntil(id, ({ phase, slots }) => phase === 'finished' && slots.planner.activity === 'idle');
    return model.turns;
  } finally {
    await tandem.dispose();
    await model.close();
  }
}

async function measureCodex(version: CodexVersion): Promise<Row[]> {
  const turns = await listPlannerRequests(version, followPlannerRole, threeRounds);
  const largeTurns = await listPlannerRequests(version, reviewOneFile, [largeRound]);
  const findIndex = (requests: Turn[], text: string) =>
    requests.findIndex(({ toolResult }) => toolResult?.includes(text));
  const createCountRow = (name: string, value: number, atMost: number): Row => ({
    name: `${name}, Codex ${version}`,
    unit: 'requests',
    value,
    target: { atMost },
  });

  return [
    createCountRow('A round that is sent back', findIndex(turns, '+version 2') - findIndex(turns, '+version 1'), 1),
    createCountRow('A request, three rounds and the end', turns.length, 5),
    createCountRow(
      'Before the first request',
      turns.findIndex(({ lastUser }) => lastUser.includes(REQUEST)),
      0,
    ),
    createCountRow(
      'One file of a 200-file round',
      findIndex(largeTurns, '+export const value99 ') - findIndex(largeTurns, REVIEWED_PATH) + 1,
      2,
    ),
    {
      name: `Sent for a request, three rounds and the end, Codex ${version}`,
      unit: 'kB',
      value: turns.reduce((sum, { requestBytes = 0 }) => sum + requestBytes, 0) / 1000,
    },
  ];
}

/** From the commit that completes the evidence, by the log's time, until the MCP client has the result. */
async function measureReturnDelay(repeatCount: number, hasCheck: boolean): Promise<number> {
  const tandem = await createTandemWithInstantAgents().start();
  try {
    const pair = await createBenchmarkPair(tandem, await subscribeToStream(tandem));
    if (hasCheck) await tandem.runCli(['project', 'check', 'true']);
    const lastEvent = hasCheck ? 'round.checked' : 'round.captured';
    const delays = [];
    for (let repeat = 0; repeat < repeatCount; repeat++) {
      const returnTime = pair.dispatch('Do the work.', true).then(() => Date.now());
      await tandem.waitUntil(pair.id, ({ round }) => round?.status === 'SENT' && round.delivery === 'submitted');
      pair.edit(50);
      await sleep(STEP_DELAY_MS);
      await pair.report();
      const returnedAt = await returnTime;
      const { items } = await tandem.api('workspaceTaskLog', { id: pair.id });
      delays.push(returnedAt - items.find(({ event }) => event.type === lastEvent).at);
      await pair.review();
    }
    await pair.close();
    return computeMedian(delays);
  } finally {
    await tandem.dispose();
  }
}

export const measureRequests: Section = async ({ quick, isSelected }) => {
  const rows: Row[] = [];
  for (const version of quick ? codexVersions.slice(0, 1) : codexVersions) rows.push(...(await measureCodex(version)));
  for (const hasCheck of [false, true]) {
    const name = `Evidence ready to the waiting call's return${hasCheck ? ', after a check' : ''}`;
    if (isSelected(name))
      rows.push({
        name,
        unit: 'ms',
        value: await measureReturnDelay(quick ? 5 : 21, hasCheck),
        target: { atMost: 20 },
      });
  }
  return rows;
};
