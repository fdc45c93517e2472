/**
 * Detects leaks and slowdowns in the server and the Session Host: one Task runs rounds while another is closed and
 * reopened.
 */
import { createBenchmarkPair, createTandemWithInstantAgents } from './pair.ts';
import { computeMedian, measureDuration, type Row, type Section } from './section.ts';
import { subscribeToStream, isIdle } from './stream.ts';
import { canReadUsage, countDescriptors, readMemoryMegabytes, getTandemPids } from './usage.ts';

const ROUNDS_PER_CYCLE = 4;
const INTERVAL_COUNT = 5;

const gauges: Record<string, Row['unit']> = {
  'Server memory': 'MB',
  'Host memory': 'MB',
  'Server descriptors': 'open',
  'Host descriptors': 'open',
  'A round': 'ms',
  'A Close and a Reopen': 'ms',
};

export const runSoakTest: Section = async ({ quick }) => {
  if (!canReadUsage) return [];
  const cycleCount = quick ? 10 : 500;
  const tandem = await createTandemWithInstantAgents().start();

  try {
    const waitUntil = await subscribeToStream(tandem);
    const pair = await createBenchmarkPair(tandem, waitUntil);
    const { id } = await waitUntil((await tandem.createTask()).id, isIdle);
    const { server, host } = await getTandemPids(tandem);

    async function runRounds() {
      // Resets the count of unattended rounds, at whose limit a Task pauses itself.
      await tandem.api('workspaceTaskPause', { id: pair.id });
      await tandem.api('workspaceTaskUnpause', { id: pair.id });
      for (let round = 0; round < ROUNDS_PER_CYCLE; round++) {
        await pair.dispatch();
        await pair.waitForDelivery('instruction');
        pair.edit();
        await pair.report();
        await pair.waitForDelivery('notice');
        await pair.review();
      }
    }

    async function closeAndReopen() {
      await tandem.api('workspaceTaskClose', { id });
      await waitUntil(id, 'CLOSED');
      await tandem.api('workspaceTaskResume', { id });
      await waitUntil(id, 'READY');
    }

    const samples: number[][] = [];
    while (samples.length < cycleCount) {
      const [rounds, cycle] = await Promise.all([measureDuration(runRounds), measureDuration(closeAndReopen)]);
      const usage = [
        readMemoryMegabytes(server),
        readMemoryMegabytes(host),
        countDescriptors(server),
        countDescriptors(host),
      ];
      samples.push([...usage, rounds / ROUNDS_PER_CYCLE, cycle]);
    }
    await pair.close();

    // Memory varies with garbage collection, and descriptors with Git processes, so each interval reports its median.
    const length = cycleCount / INTERVAL_COUNT;
    const intervals = Array.from({ length: INTERVAL_COUNT }, (_, index) =>
      samples.slice(index * length).slice(0, length),
    );
    return Object.entries(gauges).map(([name, unit], gaugeIndex) => {
      const course = intervals.map((interval) => computeMedian(interval.map((sample) => sample[gaugeIndex])));
      const size = `${(ROUNDS_PER_CYCLE * cycleCount).toLocaleString('en')} rounds and ${cycleCount} Reopens`;
      return { name: `${name}, through ${size}`, unit, value: course.at(-1)!, course };
    });
  } finally {
    await tandem.dispose();
  }
};
