/** Makes tool calls on behalf of a Task's agents, and reads the resulting state. */
import { expect } from 'vitest';
import type { Task } from '#protocol/task';
import { isRunning } from './host.ts';
import type { Tandem } from './tandem.ts';

/** Returns the error code with which `request` is rejected. */
export const getErrorCode = (request: Promise<unknown>) =>
  request.then(
    () => 'not refused',
    (error) => error.code ?? error,
  );

/** Returns the error code that `tandem --json` prints, and expects exit code 1 with an error. */
export async function getCliErrorCode(tandem: Tandem, ...args: string[]) {
  const { code, stdout } = await tandem.runCli(['--json', ...args]);
  const { error } = JSON.parse(stdout);
  expect(code).toBe(error ? 1 : 0);
  return error?.code ?? 'not refused';
}

export const listPids = (task: Task) => Object.values(task.slots).map(({ pid }) => pid!);

/** Sends SIGKILL to `pid`, which must belong to the test's own Tandem, and waits for it to exit. */
export async function killProcess(pid: number) {
  process.kill(pid, 'SIGKILL');
  await expect.poll(() => isRunning(pid)).toBe(false);
}

export function createPairDriver(tandem: Tandem, id: string) {
  const { scripted } = tandem;
  const listLaunches = (slot?: string) => scripted.listEntries('launch', { task: id, slot });

  /** Returns a Session's `TANDEM_*` variables and Codex thread id. `generation` defaults to the latest. */
  function getCredentials(slot: string, generation?: number) {
    const { env, session } = scripted.listEntries('launch', { task: id, slot, generation }).at(-1)!;
    const own = Object.entries(env).filter(([name]) => name.startsWith('TANDEM_'));
    return { ...Object.fromEntries(own), CODEX_THREAD_ID: scripted.listEntries('conversation', { session })[0]?.id };
  }

  /** Runs a tool from a shell, and returns its result or its error code. */
  async function runTool(slot: string, name: string, input = {}, env = {}) {
    const { instruction, summary, ...rest } = input;
    const options = Object.entries(rest).flatMap(([option, value]) => [`--${option}`, String(value)]);
    const { stdout } = await tandem.runHelper([name, ...options, '--json'], {
      env: { ...getCredentials(slot), ...env },
      input: instruction ?? summary ?? '',
    });
    const answer = JSON.parse(stdout);
    return answer.error?.code ?? answer;
  }

  const listPrompts = (slot: string) => scripted.listPrompts({ task: id, slot });

  return {
    id,
    planner: scripted.getAgent(id, 'planner'),
    executor: scripted.getAgent(id, 'executor'),
    listLaunches,
    getCredentials,
    runTool,
    listPrompts,
    getTask: () => tandem.getTask(id),
    waitUntil: (condition) => tandem.waitUntil(id, condition),
    waitUntilIdle: () => tandem.waitUntilIdle(id),
    /** The Timeline, as the type of each event or, for a step of a round, its status. */
    listTimelineTypes: async () => (await tandem.getTimeline(id)).map(({ type, status }) => status ?? type),
    runAction: (action: string, request = {}) => tandem.api(`workspaceTask${action}`, { id, ...request }),

    /** Resolves when the executor has the instruction and is idle. */
    async dispatch(instruction = 'Do the work.') {
      const { round, status } = await runTool('planner', 'dispatch', { instruction });
      expect(status).toBe('SENT');
      await tandem.waitUntil(
        id,
        (task) => task.round!.delivery === 'submitted' && task.slots.executor!.activity === 'idle',
      );
      return round;
    },
    report: (status = 'done', overrides = {}) =>
      runTool('executor', 'report', { round: 'round-1', status, ...overrides }),
    review: (verdict = 'approved', overrides = {}) =>
      runTool('planner', 'review', { round: 'round-1', verdict, ...overrides }),
    /** Waits until the planner has received `count` prompts, and returns them. */
    async waitForPlannerPrompts(count: number) {
      await expect.poll(() => listPrompts('planner')).toHaveLength(count);
      await tandem.waitUntil(id, ({ deliveries }) => deliveries.every(({ state }) => state !== 'typing'));
      return listPrompts('planner');
    },
  };
}

export const createPair = async (tandem: Tandem, request = {}) =>
  createPairDriver(tandem, (await tandem.createTask(request)).id);

/** A READY Task with a saved Conversation. `first` is the Task as it was then. */
export async function createReadyPair(tandem: Tandem, request = {}) {
  const first = await tandem.createReadyTask(request);
  return { ...createPairDriver(tandem, first.id), first, conversation: first.conversation.id! };
}
