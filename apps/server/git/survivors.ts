/** Finds the Git processes that outlived the server that started them, such as a commit whose hook still runs. */
import { setTimeout as sleep } from 'node:timers/promises';
import { listProcesses, type ProcessEntry } from '#shared/node/process-table';
import { HOOK_TIMEOUT_MS } from './run.ts';
import type { ProjectContext } from './user-git.ts';

const MARKER_VARIABLE = 'TANDEM_GIT_ACTION';
const POLL_INTERVAL_MS = 100;

/** Every process that is started with the returned context has `marker` in its environment. */
export const markProcesses = (project: ProjectContext, marker: string): ProjectContext => ({
  ...project,
  environment: { ...project.environment, [MARKER_VARIABLE]: marker },
});

/** Resolves when no process with `marker` runs, or after `HOOK_TIMEOUT_MS`. */
export async function waitForSurvivors(marker: string): Promise<void> {
  // Git sets GIT_PREFIX for its descendants, which excludes a daemon that a hook or signing left running.
  const isSurvivor = (entry: ProcessEntry) =>
    entry.hasVariable(`${MARKER_VARIABLE}=${marker}`) && !entry.hasVariable('GIT_PREFIX=');
  const deadline = Date.now() + HOOK_TIMEOUT_MS;
  while (Date.now() < deadline && (await listProcesses()).some(isSurvivor)) await sleep(POLL_INTERVAL_MS);
}
