/** Each running Claude Code keeps the id of its open Conversation in `sessions/<pid>.json`, even with hooks disabled. */
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { listProcesses, type ProcessEntry } from '#shared/node/process-table';

const RegistryEntry = z.object({
  pid: z.int(),
  sessionId: z.uuid(),
  /** In epoch milliseconds. */
  startedAt: z.number(),
  /** On Linux, the start time in proc_pid_stat(5). */
  procStart: z.string().optional(),
});
type RegistryEntry = z.infer<typeof RegistryEntry>;

/** Undefined if the process has exited, or is rewriting its file. */
export async function readRegistryEntry(home: string, pid: number): Promise<RegistryEntry | undefined> {
  try {
    return RegistryEntry.parse(JSON.parse(await readFile(join(home, 'sessions', `${pid}.json`), 'utf8')));
  } catch {
    return undefined;
  }
}

/** The entries of Conversation `id`, including those that a killed process has left. */
export async function findRegistryEntries(home: string, id: string): Promise<RegistryEntry[]> {
  const names = await readdir(join(home, 'sessions')).catch(() => []);
  const pids = names.filter((name) => /^\d+\.json$/.test(name)).map((name) => Number.parseInt(name));
  const entries = await Promise.all(pids.map((pid) => readRegistryEntry(home, pid)));
  return entries.flatMap((entry) => (entry?.sessionId === id ? entry : []));
}

/** Compares start times too, because pids are reused. */
const isSameProcess = (entry: RegistryEntry, { pid, start }: ProcessEntry): boolean =>
  entry.pid === pid &&
  (process.platform === 'linux' ? start.endsWith(`:${entry.procStart}`) : Date.parse(start) <= entry.startedAt);

/** The live processes that have Conversation `id` open. */
export async function listOwnerProcesses({ home, id }: { home: string; id: string }): Promise<ProcessEntry[]> {
  const entries = await findRegistryEntries(home, id);
  if (entries.length === 0) return [];
  return (await listProcesses()).filter((candidate) => entries.some((entry) => isSameProcess(entry, candidate)));
}
