/** `tandem run`: runs one Task until it finishes or needs a person. */
import { constants } from 'node:os';
import { AppError } from '#protocol/errors';
import type { Task } from '#protocol/task';
import { api } from '../connection.ts';
import { formatLocation } from '../machine-option.ts';
import { printResult, sanitizeText } from '../output.ts';
import { formatPullRequestResult, requireRemote, submitPullRequest } from '../pull-request.ts';
import { createTask, type CreationOptions } from '../task-creation.ts';
import { watchTask } from '../watch-task.ts';
import { ensureBackgroundServer, recoverServer, type ListenOptions } from './background-server.ts';
import {
  exitCodes,
  formatNextSteps,
  formatOutcome,
  getExitCode,
  getSettleMs,
  hasStopped,
  isFinished,
} from './outcome.ts';

/** A server that is lost more often than this has a fault that another restart does not cure. */
const MAX_RECOVERIES = 20;

interface RunOptions {
  creation: CreationOptions;
  listen: ListenOptions;
  timeoutSeconds: number | undefined;
  createsPullRequest: boolean | undefined;
}

/** Prints a line to standard error whenever a subtask's status, the round or the cause of the wait changes. */
function createProgressPrinter(): (task: Task) => void {
  const previousLines = new Map<string, string>();
  function printIfChanged(taskId: string, line: string): void {
    if (line === previousLines.get(taskId)) return;
    previousLines.set(taskId, line);
    console.error(`${new Date().toLocaleTimeString('sv')}  ${sanitizeText(line)}`);
  }
  return (task) => {
    for (const { id, name, status, title } of task.subtasks) printIfChanged(id, `${name} ${status}: ${title}`);
    if (hasStopped(task)) return;
    const { round, why } = task;
    const line = task.unreachable
      ? `${task.machine} is unreachable. The Task goes on there.`
      : `${round ? `${round.id} ${round.status}: ` : ''}${why.reason}`;
    printIfChanged(task.id, line);
  };
}

/** Follows the Task across restarts of the server. Returns undefined if the server was stopped on purpose. */
async function followTask(id: string, listen: ListenOptions, deadline: number | undefined): Promise<Task | undefined> {
  const printProgress = createProgressPrinter();
  const isDone = (task: Task) => {
    printProgress(task);
    return hasStopped(task);
  };
  for (let recoveryCount = 0; ; recoveryCount++) {
    const timeoutSeconds = deadline === undefined ? undefined : Math.max(0, deadline - Date.now()) / 1000;
    try {
      return await watchTask(id, { isDone, getSettleMs, timeoutSeconds });
    } catch (error) {
      if (!(error instanceof AppError && error.code === 'SERVER_DOWN') || recoveryCount === MAX_RECOVERIES) throw error;
      if (!(await recoverServer(listen))) return undefined;
    }
  }
}

/** A signal that arrives while the Task is being created takes effect when its id is known. */
function exitOnSignal(creation: Promise<Task>): void {
  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    const exitWithNotice = ({ id }: Task) => {
      console.error(`\n${formatNextSteps({ id, phase: 'working' })}`);
      process.exit(128 + constants.signals[signal]);
    };
    process.once(signal, () => void creation.then(exitWithNotice, () => {}));
  }
}

/** Creates the pull request of a finished Task, and returns what to print about it. */
async function publishResult(task: Task): Promise<string> {
  try {
    return formatPullRequestResult(await submitPullRequest(task.id, { verify: true }));
  } catch (error) {
    console.error(
      `${formatOutcome(task)}\n\nThe work is kept. \`tandem task pr ${task.id}\` tries the pull request again.`,
    );
    throw error;
  }
}

/** Returns the exit code. A refusal is thrown. */
export async function runTask({ creation, listen, timeoutSeconds, createsPullRequest }: RunOptions): Promise<number> {
  const deadline = timeoutSeconds === undefined ? undefined : Date.now() + timeoutSeconds * 1000;
  if (await ensureBackgroundServer(listen)) {
    console.error('Started a server. It runs until `tandem stop`.');
    // Waits for the new server's first connection.
    if (creation.machine !== undefined) await api('machineReconnect', { name: creation.machine });
  }

  if (createsPullRequest) await requireRemote(creation.project, creation.machine);

  const creating = createTask(creation);
  exitOnSignal(creating);
  const created = await creating;
  console.error(sanitizeText(`Task ${created.id} runs in ${formatLocation(created.machine, created.cwd)}.`));

  const task = await followTask(created.id, listen, deadline);
  if (!task) {
    const error = new AppError('SERVER_DOWN', `The server was stopped. Task ${created.id} goes on when it runs again.`);
    printResult(error, () => error.message);
    return exitCodes.needsPerson;
  }

  const exitCode = getExitCode(task);
  if (exitCode === exitCodes.timedOut) console.error(`Timed out after ${timeoutSeconds} s.`);
  if (isFinished(task) && task.phase !== 'closed') await api('workspaceTaskClose', { id: task.id });
  const pullRequestText = createsPullRequest && exitCode === exitCodes.finished ? await publishResult(task) : '';
  const finalTask = isFinished(task) ? await api('workspaceTaskGet', { id: task.id }) : task;
  printResult(finalTask, () => [formatOutcome(task), pullRequestText].filter(Boolean).join('\n\n'));
  if (createsPullRequest && exitCode === exitCodes.checkNotPassed) {
    console.error(`No pull request was created. \`tandem task pr ${task.id}\` creates one all the same.`);
  }
  if (!isFinished(task)) console.error(formatNextSteps(task));
  return exitCode;
}
