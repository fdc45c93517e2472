/** Drives a Task that delegates, and kills the server throughout delegation and integration. */
import { setTimeout as sleep } from 'node:timers/promises';
import { createTandem, type Tandem } from '../support/tandem.ts';
import { runGit, writeFiles } from '../support/temp-directory.ts';
import { findViolations } from './audit.ts';
import { listUnexpectedErrors, readFullTimeline } from './chaos-run.ts';
import { createOperationLog } from './clients.ts';
import { createSeededRandom, type SeededRandom } from './seeded-random.ts';
import { runServerWithFault } from './server-faults.ts';
import { findSubtaskFaults, findUndoFaults, readRepositoryState } from './subtask-audit.ts';
import { CHECK_COMMAND, createSubtaskClient, createSubtaskLog, isOpenSubtask } from './subtask-clients.ts';
import { findWorktreeFaults } from './worktree-audit.ts';

/** Long enough for a subtask to go from its delegation to its removal. */
const SERVER_LIFETIME_TIMEOUT_MS = 15_000;
const DRAIN_TIMEOUT_MS = 180_000;

/** The operations of `fault-injector.ts`, each with its highest count. */
const killPoints = [
  ['commit', 40],
  ['effect', 4],
  ['git', 120],
  ['git', 120],
  ['fileWrite', 12],
  ['parentWrite', 4],
  ['parentWrite', 4],
  ['event:delegate', 1],
  ['event:create', 1],
  ['event:subtask.created', 1],
  ['event:worktree.setupEnded', 1],
  ['event:reviewSubtask', 1],
  ['event:git.succeeded', 1],
  ['event:subtask.prepared', 1],
  ['event:worktree.removed', 1],
] as const;

function runServerUntilKilled(tandem: Tandem, random: SeededRandom) {
  const [operation, maxCount] = random.pickItem(killPoints);
  const fault = { operation, timing: random.pickItem(['before', 'after']), count: 1 + random.nextInt(maxCount) };
  return runServerWithFault(tandem, random, fault, SERVER_LIFETIME_TIMEOUT_MS);
}

async function prepareProject(tandem: Tandem): Promise<void> {
  writeFiles(tandem.repository, { 'shared.txt': '', '.gitignore': 'check-report.txt\n' });
  runGit(tandem.repository, 'add', '--all');
  runGit(tandem.repository, 'commit', '--quiet', '--message=Add shared.txt');
  const [{ id }] = (await tandem.api('projectList', {})).projects;
  const check = { command: CHECK_COMMAND, sandboxed: false, timeoutSeconds: 60 };
  await tandem.api('projectUpdate', { id, check, setup: 'pwd > generated.txt' });
}

export async function runSubtaskChaosTest(seed: number, kills: number) {
  const tandem = createTandem({ settings: { parallelLimit: 2, roundLimit: 1000 } });
  const [operationLog, subtaskLog] = [createOperationLog(), createSubtaskLog()];
  const usedKillPoints: string[] = [];
  const clientEnd = new AbortController();
  let client = Promise.resolve();

  try {
    await tandem.start();
    await prepareProject(tandem);
    const { id } = await tandem.createReadyTask();
    const repositoryState = readRepositoryState(tandem.repository);
    await tandem.kill();

    const advanceTask = createSubtaskClient(tandem, id, {
      operationLog,
      subtaskLog,
      random: createSeededRandom(`${seed} client`),
    });
    client = (async () => {
      while (!clientEnd.signal.aborted) await advanceTask().then(() => sleep(50));
    })();
    const random = createSeededRandom(`${seed} kills`);
    for (let kill = 0; kill < kills; kill++) usedKillPoints.push(...(await runServerUntilKilled(tandem, random)));

    subtaskLog.isDraining = true;
    await tandem.start();
    clientEnd.abort();
    await client;
    const deadline = Date.now() + DRAIN_TIMEOUT_MS;
    while ((await tandem.getTask(id)).subtasks.some(isOpenSubtask) && Date.now() < deadline)
      await advanceTask().then(() => sleep(50));

    await tandem.api('workspaceTaskClose', { id });
    const worktreeFaults = await findWorktreeFaults(tandem);
    const parent = await tandem.getTask(id);
    const timelines = { [id]: await readFullTimeline(tandem, id) };
    for (const subtask of parent.subtasks)
      timelines[subtask.id] = await readFullTimeline(tandem, subtask.id).catch(() => []);
    const subtaskFaults = await findSubtaskFaults(tandem, subtaskLog, parent, timelines[id]);
    if (readRepositoryState(tandem.repository) !== repositoryState) subtaskFaults.push('HEAD or the index changed.');

    return {
      faults: [
        ...findViolations(operationLog, tandem.scripted, timelines),
        ...worktreeFaults,
        ...subtaskFaults,
        ...(await findUndoFaults(tandem, id, timelines[id])),
        ...listUnexpectedErrors(tandem),
      ],
      killPoints: usedKillPoints,
      subtasks: parent.subtasks.length,
      integrations: timelines[id].filter(({ type }) => type === 'gitAction').length,
      rejections: timelines[id].filter(({ type }) => type === 'gitActionFailed').length,
    };
  } finally {
    clientEnd.abort();
    await client;
    await tandem.dispose();
  }
}
