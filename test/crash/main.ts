/**
 * `npm run crash -- [--kills 1000] [--seed 1] [--scenario rounds|subtasks]`: the crash test at length.
 * Chaos run N uses the seed plus N. Without `--scenario`, every fourth run has subtasks.
 */
import { parseArgs } from 'node:util';
import { runChaosTest } from './chaos-run.ts';
import { runSubtaskChaosTest } from './subtask-run.ts';

const KILLS_PER_RUN = 25;
const CONCURRENT_RUNS = 2;

const { values } = parseArgs({
  options: {
    kills: { type: 'string', default: '1000' },
    seed: { type: 'string', default: '1' },
    scenario: { type: 'string' },
  },
});
const totals: Record<string, number> = { kills: 0, faults: 0 };
const addToTotal = (name: string, count: number) => (totals[name] = (totals[name] ?? 0) + count);
let [seed, remainingKills] = [Number(values.seed), Number(values.kills)];

async function runWorker() {
  while (remainingKills > 0) {
    const [runSeed, kills] = [seed++, Math.min(remainingKills, KILLS_PER_RUN)];
    remainingKills -= kills;
    const hasSubtasks = values.scenario ? values.scenario === 'subtasks' : runSeed % 4 === 3;
    const runScenario = hasSubtasks ? runSubtaskChaosTest : runChaosTest;
    const { faults, killPoints, ...counts } = await runScenario(runSeed, kills).catch((error) => ({
      faults: [String(error.stack)],
      killPoints: [],
    }));
    for (const [name, count] of Object.entries({ kills, faults: faults.length, ...counts })) addToTotal(name, count);
    for (const killPoint of killPoints) addToTotal(`killed ${killPoint}`, 1);
    console.log(
      `Seed ${runSeed}: ${kills} kills, ${faults.length} faults.${faults.map((fault) => `\n  ${fault}`).join('')}`,
    );
  }
}

await Promise.all(Array.from({ length: CONCURRENT_RUNS }, runWorker));
console.table(totals);
process.exitCode = totals.faults > 0 ? 1 : 0;
