import { WebSocket } from 'ws';
import { AppError } from '#protocol/errors';
import type { Machine } from '#protocol/machine';
import { STREAM_PATH } from '#protocol/routes';
import type { Task } from '#protocol/task';
import { SILENCE_TIMEOUT_SECONDS } from '#shared/node/watchdog';
import type { Push } from '#protocol/workspace';
import { requireServerAddress } from './connection.ts';
import { createHttpClient, createUnresponsiveError, startServerWatchdog } from './http-client.ts';

/** The minimum response timeout, which applies even with `--timeout 0`. */
const MIN_RESPONSE_TIMEOUT_SECONDS = 2;

interface WatchOptions {
  /** Called with each version of the Task. Watching ends when it returns true. */
  isDone: (task: Task) => boolean;
  /** How long `isDone` must keep holding for a version like `task`. By default, no time. */
  getSettleMs?: (task: Task) => number;
  timeoutSeconds: number | undefined;
}

/** Follows a Task on the stream. Returns its latest version, which `isDone` rejected if the watch timed out. */
export async function watchTask(
  rawId: string,
  { isDone, getSettleMs = () => 0, timeoutSeconds }: WatchOptions,
): Promise<Task> {
  const responseTimeoutSeconds = Math.min(
    Math.max(Math.ceil(timeoutSeconds ?? Infinity), MIN_RESPONSE_TIMEOUT_SECONDS),
    SILENCE_TIMEOUT_SECONDS,
  );
  const api = createHttpClient(requireServerAddress, responseTimeoutSeconds);
  let latest = await api('workspaceTaskGet', { id: rawId });
  if (isDone(latest) && getSettleMs(latest) === 0) return latest;

  const { id } = latest;
  const address = requireServerAddress();
  using watchdog = startServerWatchdog(address, SILENCE_TIMEOUT_SECONDS);
  const stream = new WebSocket(address.url + STREAM_PATH, { headers: { authorization: `Bearer ${address.token}` } });
  const { promise, resolve, reject } = Promise.withResolvers<Task>();
  let settling: { delayMs: number; timer: NodeJS.Timeout } | undefined;

  function handleTask(task: Task): void {
    if (task.version < latest.version) return;
    latest = task;
    const delayMs = isDone(task) ? getSettleMs(task) : undefined;
    if (delayMs === 0) return resolve(task);
    if (delayMs === settling?.delayMs) return;
    clearTimeout(settling?.timer);
    settling = delayMs === undefined ? undefined : { delayMs, timer: setTimeout(() => resolve(latest), delayMs) };
  }

  const isMachineRemoved = (machines: Machine[]) =>
    latest.machine !== null && !machines.some(({ name }) => name === latest.machine);
  const refreshTask = () => api('workspaceTaskGet', { id }).then(handleTask);
  stream.on('message', (data: Buffer) => {
    const push = JSON.parse(data.toString()) as Push;
    // `hello` lists no closed Task, and this one may have closed a moment ago.
    if (push.type === 'hello' || (push.type === 'machines' && isMachineRemoved(push.machines)))
      refreshTask().catch(reject);
    if (push.type === 'task' && push.task.id === id) handleTask(push.task);
    if (push.type === 'taskDeleted' && push.id === id)
      reject(new AppError('TASK_NOT_FOUND', `Task ${id} was deleted.`));
  });
  const handleDisconnect = () => reject(new AppError('SERVER_DOWN', 'The server stopped during the wait.'));
  stream.on('error', handleDisconnect).on('close', handleDisconnect);
  watchdog.signal.addEventListener('abort', () => reject(createUnresponsiveError(address, SILENCE_TIMEOUT_SECONDS)));

  // A suspended server pushes nothing, so it is asked once more before the timeout is attributed to the Task.
  const handleTimeout = () => void refreshTask().then(() => resolve(latest), reject);
  const timer = timeoutSeconds === undefined ? undefined : setTimeout(handleTimeout, timeoutSeconds * 1000);
  return await promise.finally(() => {
    clearTimeout(timer);
    clearTimeout(settling?.timer);
    stream.terminate();
  });
}
