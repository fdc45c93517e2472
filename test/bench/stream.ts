import { once } from 'node:events';
import { WebSocket } from 'ws';
import { STREAM_PATH } from '#protocol/routes';
import type { Task } from '#protocol/task';
import type { Tandem } from '../support/tandem.ts';

const WAIT_TIMEOUT_MS = 120_000;

export const isIdle = ({ state, conversation, slots, deliveries }: Task) =>
  state === 'READY' &&
  conversation.state === 'bound' &&
  Object.values(slots).every(({ activity }) => activity === 'idle') &&
  deliveries.every((delivery) => delivery.state !== 'queued' && delivery.state !== 'typing');

/** Subscribes to the server's pushes as a page does. Polling would reduce precision, and compete for a core. */
export async function subscribeToStream(tandem: Tandem) {
  const { url, token } = tandem.readAddress();
  const socket = new WebSocket(url.replace('http', 'ws') + STREAM_PATH, ['tandem', `bearer.${token}`]);
  const tasks = new Map<string, Task>();
  socket.on('error', () => {});
  socket.on('message', (data: Buffer) => {
    const push = JSON.parse(data.toString());
    for (const task of push.tasks ?? (push.task ? [push.task] : [])) tasks.set(task.id, task);
  });
  await once(socket, 'message');

  /** Resolves with the Task once a push gives it the `expected` state, or makes it satisfy the `expected` predicate. */
  return async function waitUntil(id: string, expected: string | ((task: Task) => unknown)): Promise<Task> {
    const isSatisfied = typeof expected === 'string' ? (task: Task) => task.state === expected : expected;
    const signal = AbortSignal.timeout(WAIT_TIMEOUT_MS);
    while (!tasks.has(id) || !isSatisfied(tasks.get(id)!)) {
      await once(socket, 'message', { signal }).catch(() => {
        throw new Error(
          `Timed out waiting for Task ${id} to reach ${String(expected)}: ${JSON.stringify(tasks.get(id))}\n${tandem.readLog()}`,
        );
      });
    }
    return tasks.get(id)!;
  };
}

export type WaitUntil = Awaited<ReturnType<typeof subscribeToStream>>;
