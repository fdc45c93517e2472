import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { SignalReader } from '../../apps/server/sessions/signal-reader.ts';
import { StateTracker, TURN_END_TIMEOUT_MS } from '../../apps/server/sessions/state-tracker.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const started = { type: 'turnStarted' };
const failed = { type: 'turnEnded', error: { kind: 'server', message: 'Failed.' } };

/** A tracker whose screens have their kind as the title. `events` has the committed signals and the published kinds. */
function createTracker(sourceOverrides = {}) {
  const rules = ['idle', 'working', 'draft', 'dialog', 'limit', 'other'].map((name) => ({
    name,
    ...(name === 'limit' || name === 'other' ? { kind: 'dialog', dialog: name } : { kind: name }),
    match: ({ title }) => (title === name ? title : undefined),
  }));
  const records = [];
  const events = [];
  const read = vi.fn(async (cursor = 0) => ({ signals: records.slice(cursor), cursor: records.length }));
  const reader = new SignalReader({
    createSource: () => ({ read, ...sourceOverrides }),
    state: { isTurnRunning: false },
    commit: async (signals) => void events.push(...signals),
  });
  const tracker = new StateTracker(
    { adapter: { rules } },
    false,
    ({ reading }) => events.push(reading.duringTurn ? `${reading.kind} during a turn` : reading.kind),
    reader,
  );
  let version = 0;

  async function showScreen(kind, elapsedMs = 0) {
    void tracker.handleScreen({ version: (version += 1), title: kind, status: null });
    await vi.advanceTimersByTimeAsync(elapsedMs);
  }
  return { tracker, records, events, read, showScreen };
}

test.each([
  ['idle', 'idle'],
  ['limit', 'dialog'],
  ['other', 'dialog'],
])("a turn's error precedes the %s screen, even if the CLI records the turn late", async (name, kind) => {
  const { records, events, showScreen } = createTracker({ maxLagMs: 500 });
  await showScreen('working');
  await showScreen(name, 200);
  records.push(started, failed);
  await vi.advanceTimersByTimeAsync(100);
  expect(events).toEqual(['working', started, failed, kind]);
});

test('during a signalled turn an idle screen is working, also for the code that types, and a dialog is a dialog', async () => {
  const { tracker, records, events, showScreen } = createTracker();
  records.push(started);
  for (let redrawCount = 0; redrawCount < 3; redrawCount += 1) await showScreen('idle', TURN_END_TIMEOUT_MS - 1);
  expect(tracker.classifyScreen({ title: 'idle' }).kind).toBe('working');
  await showScreen('dialog', 10 * TURN_END_TIMEOUT_MS);
  await showScreen('draft');
  expect(events).toEqual([started, 'working', 'dialog', 'draft during a turn']);
});

test.each([
  ['idle', 'working'],
  ['draft', 'draft during a turn'],
  ['unknown', 'unknown during a turn'],
])('a turn whose end is never recorded ends when the screen stays %s', async (kind, overriddenKind) => {
  const { records, events, showScreen } = createTracker();
  records.push(started);
  await showScreen(kind, TURN_END_TIMEOUT_MS);
  expect(events.slice(-4)).toEqual([started, overriddenKind, { type: 'turnEnded' }, kind]);
});

test.each([
  ['throws', () => Promise.reject(new Error('EACCES'))],
  ['never responds', () => new Promise(() => {})],
])('the screen decides if the source %s', async (_, read) => {
  const { events, showScreen } = createTracker({ read });
  await showScreen('working');
  await showScreen('idle', TURN_END_TIMEOUT_MS);
  expect(events).toEqual(['working', 'idle']);
});

test('a recorded interrupt is reported only if its key was not', async () => {
  const { tracker, records, events, showScreen } = createTracker();
  for (const isKeyRecognized of [true, false]) {
    records.push(started);
    await showScreen('working');
    if (isKeyRecognized) tracker.handleInterruptKey();
    records.push({ type: 'turnEnded', isInterrupted: true });
    await showScreen('idle');
  }
  expect(events.filter(({ type }) => type === 'turnEnded').map(({ isInterrupted }) => isInterrupted)).toEqual([
    undefined,
    true,
  ]);
});

test('of several unread turns only the last is reported, with the usage of all', async () => {
  const { records, events, showScreen } = createTracker();
  const usage = { type: 'usage', requestId: '1' };
  const ended = { type: 'turnEnded', lastMessage: 'Done.' };
  records.push(started, usage, failed, started, ended);
  await showScreen('idle');
  expect(events).toEqual([usage, started, ended, 'idle']);
});

test('the source of an idle Session is not polled', async () => {
  const { read, showScreen } = createTracker();
  await showScreen('idle', 10_000);
  read.mockClear();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(read).not.toHaveBeenCalled();
});
