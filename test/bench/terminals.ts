/**
 * Terminals, compared with ttyd with tmux (the usual setup for persistent browser terminals) and bare ttyd (the lower
 * bound).
 */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SCROLLBACK_ROWS } from '#shared/terminal/emulator';
import { createTempDirectory } from '../support/temp-directory.ts';
import { computeMedian, type Row, type Section } from './section.ts';
import {
  type BenchmarkTarget,
  listBenchmarkTargets,
  listMissingPeers,
  BASELINE,
  TANDEM,
  type Viewer,
} from './terminal-targets.ts';
import { canReadUsage, readMemoryMegabytes } from './usage.ts';

const PROMPT = 'ready>';
const BULK_OUTPUT_COMMAND = 'while cat bulk-output; do :; done\r';
const BULK_OUTPUT_BYTES = 50_000_000;
const KEYSTROKE_COUNT = 100;
const TERMINAL_COUNT = 100;

/** Faster than a person types, and slow enough that the server is idle before each keystroke. */
export const KEYSTROKE_INTERVAL_MS = 5;

/** The keystroke interval of fast typing. */
const TYPING_INTERVAL_MS = 100;

/** V8 returns freed memory to the OS about 10 s after the work ends. */
const MEMORY_RELEASE_WAIT_MS = 20_000;

/** Generates lines like a build log: about 100 columns in several colours, all distinct. */
function generateColouredLines(count: number): string {
  const words = 'compile link module warning resolved packages cache request handler passed skipped'.split(' ');
  let seed = 1;
  const getRandomInteger = (limit: number) => (seed = (seed * 48_271) % 2_147_483_647) % limit;
  const generatePhrase = () => Array.from({ length: 3 }, () => words[getRandomInteger(words.length)]).join(' ');
  const generateSegment = () =>
    `\x1b[3${1 + getRandomInteger(6)}m${generatePhrase()}\x1b[0m ${getRandomInteger(1e6).toString(16)}`;
  return Array.from(
    { length: count },
    (_, line) => `${line} ${generateSegment()} ${generateSegment()} ${generateSegment()}\n`,
  ).join('');
}

function writeFixtures(directory: string): string {
  const block = generateColouredLines(50_000);
  writeFileSync(
    join(directory, 'bulk-output'),
    block.repeat(Math.ceil(BULK_OUTPUT_BYTES / block.length)).slice(0, BULK_OUTPUT_BYTES),
  );
  writeFileSync(join(directory, 'scrollback'), generateColouredLines(SCROLLBACK_ROWS));
  const shell = join(directory, 'shell');
  // Ctrl-C can interrupt an escape sequence, which would consume the prompt in tmux. CAN aborts any sequence.
  writeFileSync(shell, `#!/bin/sh\ncd '${directory}' && PS1='\x18${PROMPT}' exec /bin/sh\n`, { mode: 0o755 });
  return shell;
}

async function attachAndWaitForPrompt(attach: () => Viewer): Promise<Viewer> {
  const viewer = attach();
  await viewer.waitForText(PROMPT);
  return viewer;
}

/** The end marker is split by quotes, so that the command's echo doesn't contain it. */
const measurePrint = (viewer: Viewer, file: string) =>
  viewer.measureResponse(`cat ${file}; echo fini''shed\r`, 'finished');

async function measureEchoTimes(viewer: Viewer): Promise<number[]> {
  const times: number[] = [];
  while (times.length < KEYSTROKE_COUNT) {
    times.push(await viewer.measureResponse('#', '#'));
    await sleep(KEYSTROKE_INTERVAL_MS);
  }
  await viewer.measureResponse('\r', PROMPT);
  return times;
}

interface Trial {
  benchmarkTarget: BenchmarkTarget;
  /** Resolves with a viewer of a new terminal, at its prompt. */
  openViewer: () => Promise<Viewer>;
  invalidate: (invalidReason: string) => void;
}

interface Benchmark extends Pick<Row, 'name' | 'unit'> {
  /** The target, as a multiple of the baseline's value. */
  atMost?: number;
  rounds: number;
  /** Resolves with one round's samples, or with none if the benchmark target lacks the feature. */
  run: (trial: Trial) => Promise<number[]>;
}

const benchmarks: Benchmark[] = [
  {
    // The work differs: tmux parses all output but sends its viewer only some screens. Tandem must send every byte.
    name: 'Drain 50 MB of coloured output',
    unit: 's',
    atMost: 1 / 3,
    rounds: 3,
    async run({ openViewer, invalidate, benchmarkTarget }) {
      const viewer = await openViewer();
      const seconds = (await measurePrint(viewer, 'bulk-output')) / 1000;
      if (benchmarkTarget.name === TANDEM && (viewer.snapshotCount > 1 || viewer.receivedBytes < BULK_OUTPUT_BYTES))
        invalidate('output was skipped');
      return [seconds];
    },
  },
  {
    name: 'Drain 50 MB with a stalled tab on the same terminal',
    unit: 's',
    rounds: 3,
    async run({ benchmarkTarget }) {
      if (!benchmarkTarget.isPersistent) return [];
      const attach = await benchmarkTarget.createTerminal();
      const [stalled, viewer] = [await attachAndWaitForPrompt(attach), await attachAndWaitForPrompt(attach)];
      stalled.stall();
      const seconds = (await measurePrint(viewer, 'bulk-output')) / 1000;
      await Promise.all([stalled.close(), viewer.close()]);
      return [seconds];
    },
  },
  {
    name: 'Key echo while another terminal floods',
    unit: 'ms',
    atMost: 1 / 2,
    rounds: 5,
    async run({ openViewer }) {
      const [viewer, bulkViewer] = [await openViewer(), await openViewer()];
      await bulkViewer.measureResponse(BULK_OUTPUT_COMMAND, '9999 ');
      const times = await measureEchoTimes(viewer);
      await bulkViewer.measureResponse('\x03', PROMPT);
      return times;
    },
  },
  {
    // Tandem throttles bulk output to keep the echo above fast. This checks that throughput still matches the baseline.
    name: 'Drain 50 MB while keys are typed elsewhere',
    unit: 's',
    atMost: 1,
    rounds: 3,
    async run({ openViewer }) {
      const [viewer, bulkViewer] = [await openViewer(), await openViewer()];
      const drained = measurePrint(bulkViewer, 'bulk-output');
      const typingTimer = setInterval(() => viewer.type('#\x7f'), TYPING_INTERVAL_MS);
      return [(await drained.finally(() => clearInterval(typingTimer))) / 1000];
    },
  },
  {
    name: 'Key echo, idle',
    unit: 'ms',
    atMost: 1.2,
    rounds: 9,
    run: async ({ openViewer }) => measureEchoTimes(await openViewer()),
  },
  {
    name: 'Ctrl-C to prompt in a flood, 1 MB/s viewer',
    unit: 'ms',
    atMost: 1 / 4,
    // tmux skips a varying share of bulk output, so its results have a high variance.
    rounds: 9,
    async run({ openViewer }) {
      const viewer = await openViewer();
      viewer.bytesPerSecond = 1_000_000;
      viewer.type(BULK_OUTPUT_COMMAND);
      await sleep(1000);
      return [await viewer.measureResponse('\x03', PROMPT)];
    },
  },
  {
    name: 'Reattach, viewport',
    unit: 'ms',
    atMost: 1 / 2,
    rounds: 5,
    async run({ benchmarkTarget }) {
      if (!benchmarkTarget.isPersistent) return [];
      const attach = await benchmarkTarget.createTerminal();
      let viewer = await attachAndWaitForPrompt(attach);
      await measurePrint(viewer, 'scrollback');

      const times: number[] = [];
      while (times.length < 10) {
        await viewer.close();
        await sleep(100);
        const start = performance.now();
        viewer = attach();
        times.push(await viewer.waitForText('finished', start));
      }
      await viewer.close();
      return times;
    },
  },
  {
    name: 'Memory at rest, 100 terminals of 5,000 lines',
    unit: 'MB',
    atMost: 0.75,
    rounds: 1,
    async run({ benchmarkTarget, openViewer }) {
      if (!benchmarkTarget.isPersistent || !canReadUsage) return [];
      for (let count = 0; count < TERMINAL_COUNT; count++) await measurePrint(await openViewer(), 'scrollback');
      await sleep(MEMORY_RELEASE_WAIT_MS);
      return [benchmarkTarget.listPids().reduce((sum, pid) => sum + readMemoryMegabytes(pid), 0)];
    },
  },
];

/** Starts new servers for each benchmark and interleaves their rounds, so that a change in load affects all of them. */
async function runBenchmark({ name, unit, atMost, run }: Benchmark, rounds: number, targetFactories): Promise<Row> {
  const samples = new Map<BenchmarkTarget, number[]>();
  let invalidReason: string | undefined;
  try {
    for (const start of targetFactories) samples.set(await start(), []);
    for (let round = 0; round < rounds; round++) {
      for (const [benchmarkTarget, values] of samples) {
        const viewers: Viewer[] = [];
        const openViewer = async () =>
          viewers[viewers.push(await attachAndWaitForPrompt(await benchmarkTarget.createTerminal())) - 1];
        values.push(...(await run({ benchmarkTarget, openViewer, invalidate: (reason) => (invalidReason = reason) })));
        await Promise.all(viewers.map((viewer) => viewer.close()));
      }
    }
  } finally {
    for (const benchmarkTarget of samples.keys()) await benchmarkTarget.stop();
  }

  const medians = [...samples].flatMap(([{ name }, values]) =>
    values.length > 0 ? [[name, computeMedian(values)]] : [],
  );
  const { [TANDEM]: value, ...peers } = Object.fromEntries(medians);
  return { name, unit, value, peers, target: atMost ? { atMost, of: BASELINE } : undefined, flaw: invalidReason };
}

export const measureTerminals: Section = async ({ quick, isSelected }) => {
  for (const hint of listMissingPeers()) console.error(hint);
  const directory = createTempDirectory();
  try {
    const targetFactories = listBenchmarkTargets(writeFixtures(directory.path), directory.path);
    const rows: Row[] = [];
    for (const benchmark of benchmarks.filter(({ name }) => isSelected(name))) {
      rows.push(await runBenchmark(benchmark, quick ? 1 : benchmark.rounds, targetFactories));
    }
    return rows.filter(({ value }) => value !== undefined);
  } finally {
    directory.remove();
  }
};
