/** A running server answers a probe within milliseconds. This allows for a machine that is swapping. */
export const SILENCE_TIMEOUT_SECONDS = 10;

/**
 * Distinguishes a slow request from a suspended server: it calls `sendProbe` once a second, and aborts `signal` when no probe
 * has resolved for `timeoutSeconds`. It counts ticks and reads no clock, so its own process can be suspended safely.
 */
export function startWatchdog(sendProbe: (signal: AbortSignal) => Promise<unknown>, timeoutSeconds: number) {
  const controller = new AbortController();
  let silentSeconds = 0;
  let isProbing = false;

  async function probeServer(): Promise<void> {
    isProbing = true;
    try {
      await sendProbe(controller.signal);
      silentSeconds = 0;
    } catch {
      // A server that is stopping refuses probes. The watched request reports that itself.
    }
    isProbing = false;
  }

  const interval = setInterval(() => {
    if (++silentSeconds >= timeoutSeconds) controller.abort();
    else if (!isProbing) void probeServer();
  }, 1000).unref();

  return {
    signal: controller.signal,
    [Symbol.dispose](): void {
      clearInterval(interval);
      // An open probe would keep the process alive.
      if (isProbing) controller.abort();
    },
  };
}
