/** Drives several Tasks from several clients at once, and kills the server again and again. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { TimelineEvent } from '#protocol/task';
import { createTandem, type Tandem } from '../support/tandem.ts';
import { findViolations } from './audit.ts';
import { createRandomClient, listOffers, createOperationLog, recordOffer } from './clients.ts';
import { createSeededRandom, type SeededRandom } from './seeded-random.ts';
import { nodeArgs, runServerWithFault } from './server-faults.ts';
import { gitIdentity, runGit } from '../support/temp-directory.ts';
import { findShellFaults, prepareProject } from './shell-audit.ts';
import { findWorktreeFaults } from './worktree-audit.ts';

const CLIENT_COUNT = 3;

/** One gets its role as an argument and its tools by shell, one its tools by MCP, and one has its role typed. */
const EXECUTORS = ['antigravity', 'codex', 'plain'];

/** The server is killed after this time if the fault injector has not fired. */
const SERVER_LIFETIME_TIMEOUT_MS = 2500;

/** The clients need longer to bring a round to its outcome while a call waits. */
const RETURN_LIFETIME_TIMEOUT_MS = 7000;

/** Starts a server with a random kill point, waits until it is killed, and returns labels for how it was killed. */
function runServerUntilKilled(tandem: Tandem, random: SeededRandom) {
  const timing = random.pickItem(['before', 'after']);
  const [operation, count] = random.pickItem([
    ['commit', 1 + random.nextInt(45)],
    ['effect', 1 + random.nextInt(6)],
    ['return', 1 + random.nextInt(3)],
    ['moment', 0],
  ] as const);
  const timeoutMs = operation === 'return' ? RETURN_LIFETIME_TIMEOUT_MS : SERVER_LIFETIME_TIMEOUT_MS;
  const fault = { operation, timing, count };
  return runServerWithFault(tandem, random, fault, operation === 'moment' ? random.nextInt(1200) : timeoutMs);
}

/** How long the clients get to cause a server's first commit or effect. */
const INJECTION_TIMEOUT_MS = 30_000;

/** Throws unless the fault injector kills a server at its first commit or effect. It hooks internals that can change. */
async function verifyFaultInjector(tandem: Tandem, operation: 'commit' | 'effect') {
  await tandem.start({ nodeArgs, env: { FAULT_INJECTION: `${operation} before 1` } }).catch(() => {});
  const exitReason = await Promise.race([tandem.waitForExit(), sleep(INJECTION_TIMEOUT_MS, 'timeout', { ref: false })]);
  await tandem.kill();
  if (exitReason !== 'SIGKILL') throw new Error(`The fault injector never fired on any ${operation} (${exitReason}).`);
}

/** Verifies that Close and Reopen bring the Task to READY from any state, then closes it. */
async function recoverTask(tandem: Tandem, id: string) {
  const { conversation } = await tandem.api('workspaceTaskClose', { id });
  await tandem.api(conversation.id ? 'workspaceTaskResume' : 'workspaceTaskRestart', { id }).catch((error) => {
    // Evidence that the Session Host had kept can bind the Task between the two calls.
    if (error.code !== 'RESTART_BOUND') throw error;
    return tandem.api('workspaceTaskResume', { id });
  });
  await tandem.waitUntil(id, 'READY');
  return tandem.api('workspaceTaskClose', { id });
}

export const listUnexpectedErrors = (tandem: Tandem) =>
  tandem
    .readLog()
    .split('\n')
    .filter((line) => /Error/.test(line) && !line.includes('The Session Host has ended'));

export async function readFullTimeline(tandem: Tandem, id: string, before?: number) {
  const { items, next } = await tandem.api('workspaceTaskTimeline', { id, before, limit: 500 });
  return [...(next === null ? [] : await readFullTimeline(tandem, id, next)), ...items.reverse()];
}

/** Call it once the Task is closed, when only a round that awaits its verdict may still hold a capture. */
async function listLeakedCaptures(tandem: Tandem, id: string, timeline: TimelineEvent[]) {
  const statuses = new Map(timeline.flatMap(({ round, status }) => (round && status ? [[round, status]] : [])));
  const faults: string[] = [];
  for (const [round, status] of statuses) {
    const { capture, awaitsVerdict } = await tandem.api('roundEvidence', { id, round });
    const isLeaked = capture === 'open' || (awaitsVerdict && status !== 'DONE' && status !== 'REVIEWING');
    if (isLeaked) faults.push(`${round} of ${id} is ${status}, and its capture (${capture}) was not released.`);
  }
  return faults;
}

export async function runChaosTest(seed: number, kills: number) {
  const tandem = createTandem();
  const operationLog = createOperationLog();
  const killPoints: string[] = [];
  let isOver = false;
  let clients = [];

  try {
    tandem.scripted.setBehaviour('all', { lingerMs: 150, ignoreSignals: ['SIGHUP'] });
    await tandem.start();
    // A Git action that is resumed at startup gets the login shell's environment, which has no identity.
    runGit(tandem.repository, 'config', 'user.name', gitIdentity.GIT_AUTHOR_NAME);
    runGit(tandem.repository, 'config', 'user.email', gitIdentity.GIT_AUTHOR_EMAIL);
    await tandem.runCli(['project', 'setup', 'touch generated.txt']);
    await prepareProject(tandem);
    const ids = (await Promise.all(EXECUTORS.map((executor) => tandem.createTask({ executor })))).map(({ id }) => id);
    // Half of the chaos runs begin in the middle of startup.
    if (seed % 2 === 0) await Promise.all(ids.map((id) => tandem.waitUntilIdle(id)));
    await tandem.kill();

    clients = Array.from({ length: CLIENT_COUNT }, async (_, index) => {
      const random = createSeededRandom(`${seed} client ${index}`);
      const { runRandomAction } = createRandomClient(tandem, operationLog, random);
      while (!isOver) await runRandomAction(random.pickItem(ids)).then(() => sleep(random.nextInt(150)));
    });
    const random = createSeededRandom(`${seed} kills`);
    for (let kill = 0; kill < kills; kill++) killPoints.push(...(await runServerUntilKilled(tandem, random)));
    // The random counts can all be higher than a server reaches in its lifetime.
    for (const operation of ['commit', 'effect'] as const) {
      if (!killPoints.some((killPoint) => killPoint.endsWith(operation))) await verifyFaultInjector(tandem, operation);
    }
    isOver = true;
    await Promise.all(clients);

    await tandem.start();
    const closedTasks = await Promise.all(ids.map((id) => recoverTask(tandem, id)));
    await Promise.all(operationLog.waitingCalls);
    operationLog.views.push(...closedTasks);
    for (const task of closedTasks) {
      for (const offer of listOffers(task)) await recordOffer(tandem, operationLog, task.id, offer.id);
    }
    const timelines = Object.fromEntries(
      await Promise.all(ids.map(async (id) => [id, await readFullTimeline(tandem, id)])),
    );
    const leakedCaptures = await Promise.all(ids.map((id) => listLeakedCaptures(tandem, id, timelines[id])));
    const worktreeFaults = await findWorktreeFaults(tandem);
    const shellFaults = await findShellFaults(tandem, operationLog.views);

    return {
      faults: [
        ...findViolations(operationLog, tandem.scripted, timelines),
        ...leakedCaptures.flat(),
        ...worktreeFaults,
        ...shellFaults,
        ...listUnexpectedErrors(tandem),
      ],
      killPoints,
      acknowledgedTexts: operationLog.texts.length,
      launches: tandem.scripted.listEntries('launch').length,
      prompts: tandem.scripted.listEntries('prompt').length,
      returnedNotices: operationLog.returnedNotices.length,
      userAnswers: operationLog.answers.length,
      failedTurns: Object.values(timelines)
        .flat()
        .filter(({ type }) => type === 'turnFailed' || type === 'limitReached').length,
      queuedReports: operationLog.texts.filter(({ queued }) => queued).length,
      rounds: Object.values(timelines)
        .flat()
        .filter(({ status }) => status === 'SENT').length,
    };
  } finally {
    isOver = true;
    await Promise.all(clients);
    await tandem.dispose();
  }
}
