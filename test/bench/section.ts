/** The interface of a benchmark section, and the measurement functions that sections share. */
import { execFile } from 'node:child_process';
import { setTimeout as pause } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Tandem } from '../support/tandem.ts';

export interface Row {
  name: string;
  unit: 'ms' | 's' | 'MB' | 'kB' | '%' | 'open' | 'requests';
  /** Tandem's measurement. */
  value: number;
  /** The same measurement for each peer that has one. */
  peers?: Record<string, number>;
  /** The upper limit on `value`: in its unit, as a multiple `of` a peer's value, or as a margin `over` it. */
  target?: { atMost: number; of?: string; over?: string };
  /** The time series of a long run. `value` is its last element. */
  course?: number[];
  /** The reason that the measurement is invalid. If it is set, the target counts as missed. */
  flaw?: string;
}

export interface Options {
  /** Fewer repetitions: enough to check that the benchmark runs, and too few to publish. */
  quick: boolean;
  /** Whether `--only` selects the row named `name`. A section may skip unselected rows. */
  isSelected: (name: string) => boolean;
}

export type Section = (options: Options) => Promise<Row[]>;

export function computeMedian(values: number[]): number {
  const sorted = values.toSorted((left, right) => left - right);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

/** Resolves with the duration of `action` in milliseconds. */
export async function measureDuration(action: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** Resolves with the duration of `command` minus that of `node -e 0`, which runs just before it. */
export async function measureOverheadOverNode(
  command: () => Promise<{ code: number }>,
  env: NodeJS.ProcessEnv,
): Promise<number> {
  const baselineMs = await measureDuration(() => promisify(execFile)(process.execPath, ['-e', '0'], { env }));
  const elapsed = await measureDuration(async () => {
    if ((await command()).code !== 0) throw new Error(`The command exited with a nonzero code: ${String(command)}`);
  });
  return elapsed - baselineMs;
}

/**
 * Resolves with the maximum latency of a trivial request while `work` is pending. Agents' calls have the same delay.
 */
export async function measureLongestStall(tandem: Tandem, work: Promise<unknown>): Promise<number> {
  let isWorking = true;
  void work.finally(() => (isWorking = false));
  const latencies: number[] = [];
  for (; isWorking; await pause(5)) latencies.push(await measureDuration(() => tandem.api('projectList', {})));
  return Math.max(...latencies);
}

/** Durations in milliseconds, by row name. */
export class Samples {
  readonly #rows = new Map<string, { values: number[]; target: Row['target'] }>();

  add(name: string, value: number, target?: Row['target']): void {
    this.#rows.set(name, { values: [...(this.#rows.get(name)?.values ?? []), value], target });
  }

  toRows(): Row[] {
    return [...this.#rows].map(([name, { values, target }]) => ({
      name,
      unit: 'ms',
      value: computeMedian(values),
      target,
    }));
  }
}
