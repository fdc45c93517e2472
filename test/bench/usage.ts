/** A process's resource usage, from Linux's /proc. */
import { readdirSync, readFileSync } from 'node:fs';
import type { Tandem } from '../support/tandem.ts';

export const canReadUsage = process.platform === 'linux';

export async function getTandemPids(tandem: Tandem) {
  const { pid, host } = await tandem.api('serverGet', {});
  return { server: pid, host: host.pid! };
}

/** The sum over all threads. `schedstat` counts nanoseconds, whereas `stat` counts ticks of 10 ms. */
export const readCpuMilliseconds = (pid: number) =>
  readdirSync(`/proc/${pid}/task`)
    .map((thread) => Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8')) / 1e6)
    .reduce((sum, milliseconds) => sum + milliseconds);

/** Proportional set size: a shared page is divided among the processes that map it. */
export function readMemoryMegabytes(pid: number): number {
  return Number(/^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))![1]) / 1024;
}

export const countDescriptors = (pid: number) => readdirSync(`/proc/${pid}/fd`).length;
