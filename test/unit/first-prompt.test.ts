import { readFileSync } from 'node:fs';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { gemini } from '../../apps/server/agents/gemini/adapter.ts';
import { StateTracker } from '../../apps/server/sessions/state-tracker.ts';

const { shots } = JSON.parse(
  readFileSync(new URL('../../fixtures/screens/gemini/120x36.json', import.meta.url), 'utf8'),
);

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function watchFreshGemini(...names) {
  const kinds = [];
  const watch = new StateTracker({ adapter: gemini }, true, ({ reading }) => kinds.push(reading.kind));
  for (const name of names) void watch.handleScreen(shots.find((shot) => shot.name === name).screen);
  return kinds;
}

test('the empty prompt that Gemini CLI shows before its trust dialog and before its role is not idle', () => {
  const kinds = watchFreshGemini('first prompt', 'trust', 'first prompt', 'working', 'after a turn');
  expect(kinds).toEqual(['loading', 'dialog', 'loading', 'working', 'idle']);
});

test("an empty prompt becomes idle in the end, even if the role's turn was never seen", () => {
  const kinds = watchFreshGemini('first prompt');
  vi.advanceTimersByTime(gemini.roleTimeoutMs);
  expect(kinds).toEqual(['loading', 'idle']);
});
