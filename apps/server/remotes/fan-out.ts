/** Sends one request to several machines, without waiting for a slow one. */
import { AppError } from '#protocol/errors';
import { getRoute, type OperationId } from '#protocol/routes';
import type { Remote } from './remote.ts';

/** For a machine that answers pings. */
const READ_TIMEOUT_MS = 2000;

/** How long a late reply keeps later reads of its operation from waiting for that machine. */
const SLOW_PERIOD_MS = 60_000;

/** For each machine, until when each operation counts as slow. It is infinite while a reply is overdue. */
const slowUntilByRemote = new WeakMap<Remote, Map<OperationId, number>>();

const ignoreAppError = (error: unknown) => (error instanceof AppError ? undefined : Promise.reject(error));

/** Resolves with undefined if `remote` is unreachable, lags, is slow at operation `id`, or fails. */
export async function readWithTimeout<Result>(
  remote: Remote,
  id: OperationId,
  read: () => Promise<Result>,
): Promise<Result | undefined> {
  const { heartbeat } = remote;
  const slowUntilById = slowUntilByRemote.getOrInsert(remote, new Map());
  const slowUntil = slowUntilById.get(id) ?? 0;
  if (!heartbeat || heartbeat.isLagging || slowUntil === Infinity) return undefined;

  const { promise, resolve, reject } = Promise.withResolvers<Result | undefined>();
  // The request is still sent, to learn whether the machine has recovered.
  if (Date.now() < slowUntil) resolve(undefined);
  let [hasAnswered, isOverdue] = [false, false];
  void heartbeat.ping().then((isResponsive) => (hasAnswered = isResponsive) || resolve(undefined));
  const timer = setTimeout(() => {
    isOverdue = true;
    slowUntilById.set(id, Infinity);
    resolve(undefined);
  }, READ_TIMEOUT_MS);

  void read()
    .catch(ignoreAppError)
    .finally(() => {
      clearTimeout(timer);
      // A reply that a stalled or lost link delayed says nothing about the operation.
      const isSlow = isOverdue && hasAnswered && remote.heartbeat === heartbeat;
      slowUntilById.set(id, isSlow ? Date.now() + SLOW_PERIOD_MS : 0);
    })
    .then(resolve, reject);
  return promise;
}

/** An action is sent only to a machine that answers a ping, and has no timeout, so that its outcome is reported. */
const runAction = async <Result>(remote: Remote, run: () => Promise<Result>) =>
  (await remote.heartbeat?.ping()) ? run().catch(ignoreAppError) : undefined;

/** `call` runs operation `id` on one machine. */
export async function fanOut<Result>(remotes: Remote[], id: OperationId, call: (remote: Remote) => Promise<Result>) {
  const isRead = getRoute(id).method === 'GET';
  const responses = await Promise.all(
    remotes.map((remote) =>
      isRead ? readWithTimeout(remote, id, () => call(remote)) : runAction(remote, () => call(remote)),
    ),
  );
  return {
    results: responses.filter((response) => response !== undefined),
    missingMachines: remotes.filter((_, index) => responses[index] === undefined).map(({ config }) => config.name),
  };
}
