/**
 * Runs `action` while it holds the process-wide mutex `name`. Requests are granted in order.
 *
 * `action` starts in a microtask: Node 26.15 never releases a lock whose callback throws synchronously.
 */
export const withMutex = <Result>(name: string, action: () => Result | Promise<Result>): Promise<Result> =>
  navigator.locks.request(name, () => Promise.resolve().then(action));
