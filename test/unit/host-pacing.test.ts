import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { OutputThrottle } from '../../apps/host/pty/output-throttle.ts';
import { PacingWindow } from '../../apps/host/viewers/pacing-window.ts';

beforeEach(() => void vi.useFakeTimers({ toFake: ['performance', 'setTimeout'] }));
afterEach(() => void vi.useRealTimers());

/** Simulates a program with unlimited output and a viewer behind a network link, on a fake clock. */
function createLinkSimulator() {
  const window = new PacingWindow();
  const inFlight: { bytes: number; acknowledgedAt: number }[] = [];
  let unacknowledgedBytes = 0;
  let busyUntil = 0;

  /** Returns the link's utilization and the latency of the last message. */
  return function simulateLink({ bytesPerMs, roundTripMs }, durationMs = 3000) {
    const start = performance.now();
    let acknowledgedBytes = 0;
    while (performance.now() < start + durationMs) {
      while (unacknowledgedBytes <= window.size) {
        const bytes = Math.max(Math.round(window.size / 4), 4095);
        busyUntil = Math.max(busyUntil, performance.now()) + bytes / bytesPerMs;
        inFlight.push({ bytes, acknowledgedAt: busyUntil + roundTripMs });
        window.recordSent(bytes, (unacknowledgedBytes += bytes));
      }
      const { bytes, acknowledgedAt } = inFlight.shift()!;
      vi.advanceTimersByTime(Math.max(acknowledgedAt - performance.now(), 0));
      unacknowledgedBytes -= bytes;
      acknowledgedBytes += bytes;
      window.recordAcknowledged(bytes);
    }
    return {
      utilization: acknowledgedBytes / durationMs / bytesPerMs,
      delayMs: busyUntil + roundTripMs - performance.now(),
    };
  };
}

test.each([
  { bytesPerMs: 1000, roundTripMs: 1 },
  { bytesPerMs: 8000, roundTripMs: 1 },
  { bytesPerMs: 5000, roundTripMs: 50 },
  { bytesPerMs: 200, roundTripMs: 100 },
])('a link of $bytesPerMs kB/s and $roundTripMs ms is saturated, with little output queued', (link) => {
  const simulateLink = createLinkSimulator();
  simulateLink(link);
  const { utilization, delayMs } = simulateLink(link);
  expect(utilization).toBeGreaterThan(0.95);
  expect(delayMs).toBeLessThan(4 * link.roundTripMs + 50);
});

test('a link whose round-trip time grows during bulk output is saturated again', () => {
  const simulateLink = createLinkSimulator();
  simulateLink({ bytesPerMs: 2000, roundTripMs: 1 });
  simulateLink({ bytesPerMs: 2000, roundTripMs: 60 });
  expect(simulateLink({ bytesPerMs: 2000, roundTripMs: 60 }).utilization).toBeGreaterThan(0.95);
});

test('echoed keystrokes leave the window size unchanged, whatever their latency', () => {
  const window = new PacingWindow();
  const { size } = window;
  for (const ms of [1, 1, 300, 1]) {
    window.recordSent(1, 1);
    vi.advanceTimersByTime(ms);
    window.recordAcknowledged(1);
  }
  expect(window.size).toBe(size);
});

test('bulk output is paused only during typing in another terminal, and resumes automatically', () => {
  const lastKeystroke = { time: -Infinity };
  const onResume = vi.fn();
  const [busyThrottle, idleThrottle] = ['busy', 'idle'].map(
    (session) => new OutputThrottle(session, lastKeystroke, onResume),
  );
  function isPausedAfter(length: number) {
    busyThrottle.handleOutput(length);
    return busyThrottle.appliesBackpressure;
  }

  busyThrottle.handleInput();
  expect(isPausedAfter(60_000)).toBe(false);

  idleThrottle.handleInput();
  expect(isPausedAfter(60_000)).toBe(true);
  vi.advanceTimersByTime(1);
  expect(onResume).toHaveBeenCalledOnce();
  expect(isPausedAfter(100)).toBe(false);

  vi.advanceTimersByTime(1000);
  expect(isPausedAfter(60_000)).toBe(false);
});
