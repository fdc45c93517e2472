import { addAbortListener } from 'node:events';

/** Settles as `run` does, or rejects with `signal.reason` as soon as `signal` aborts. `run` is then left to finish. */
export async function raceAbort<Result>(signal: AbortSignal, run: () => Promise<Result>): Promise<Result> {
  signal.throwIfAborted();
  const { promise: aborted, reject } = Promise.withResolvers<never>();
  using _listener = addAbortListener(signal, () => reject(signal.reason));
  return await Promise.race([run(), aborted]);
}
