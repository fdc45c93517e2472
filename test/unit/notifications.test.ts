import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { formatMessage } from '../../apps/server/notifications/message.ts';
import { Notifier } from '../../apps/server/notifications/notifier.ts';
import { PendingFile } from '../../apps/server/notifications/pending-file.ts';
import { Presence } from '../../apps/server/notifications/presence.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const createBlocker = (reason: string, slot: string | null = null) => ({
  code: 'other',
  reason,
  slot,
  needsUser: true,
});
const createBlockedFields = (...concerns) => ({ phase: 'blocked', needsUser: true, concerns });
const WAITING = { phase: 'waiting', stoppedAt: 1, lastMessage: 'Which one?' };

function createDataDirectory(): string {
  const { path, remove } = createTempDirectory();
  onTestFinished(remove);
  return path;
}

function createNotifierFixture(dataDirectory = createDataDirectory()) {
  const presence = new Presence();
  const messages: string[] = [];
  const notifier = new Notifier(presence, new PendingFile(dataDirectory), async (entries) => {
    messages.push(Object.values(formatMessage(entries)).join('|'));
  });
  const tasks = new Map();

  function updateTask(id: string, fields: object): void {
    const workingTask = { id, title: id, phase: 'working', stoppedAt: null, concerns: [], parentId: null };
    const task = { ...workingTask, ...fields };
    notifier.handleChange(tasks.get(id) ?? workingTask, task);
    tasks.set(id, task);
  }
  function collectMessages(elapsedMs = 5000): string[] {
    vi.advanceTimersByTime(elapsedMs);
    return messages.splice(0);
  }
  return { notifier, tasks, presence, updateTask, collectMessages };
}

test('causes that arrive together make one message, without those that have ended meanwhile', () => {
  const { updateTask, collectMessages } = createNotifierFixture();
  const [planner, executor] = [createBlocker('No planner.', 'planner'), createBlocker('No executor.', 'executor')];
  updateTask('-a', WAITING);
  updateTask('b', createBlockedFields(planner));
  updateTask('c', createBlockedFields(planner));
  expect(collectMessages(500)).toEqual([]);
  updateTask('b', createBlockedFields(planner, executor));
  updateTask('c', {});

  expect(collectMessages()).toEqual([
    'Tandem: 2 Tasks|• b: No planner. No executor.\n• -a: It is your turn. Which one?',
  ]);
});

test('a steady stream of causes does not postpone the message for ever', () => {
  const { updateTask, collectMessages } = createNotifierFixture();
  const messages = Array.from({ length: 10 }, (_, index) => {
    updateTask(`task-${index}`, WAITING);
    return collectMessages(500);
  });
  expect(messages.flat()).toEqual([expect.stringMatching(/^Tandem: 10 Tasks\|.*\nAnd 4 more\.$/s)]);
});

test("a round's end sends nothing, and each subtask notifies once, through its parent", () => {
  const { updateTask, collectMessages } = createNotifierFixture();
  updateTask('parent', { revision: 2, round: { status: 'FAILED' } });
  updateTask('parent', { revision: 5, round: { status: 'APPROVED' } });
  expect(collectMessages()).toEqual([]);

  const [first, second] = ['subtask-1', 'subtask-2'].map((subtask) => ({
    ...createBlocker(`${subtask} needs you.`),
    subtask,
  }));
  updateTask('child', { parentId: 'parent', ...createBlockedFields(createBlocker('Permission.', 'executor')) });
  updateTask('parent', createBlockedFields(first));
  expect(collectMessages()).toEqual(['Tandem: parent|subtask-1 needs you.']);
  updateTask('parent', createBlockedFields(first, second));
  expect(collectMessages()).toEqual(['Tandem: parent|subtask-2 needs you.']);
});

test('a message is skipped only if the user gives input in a focused tab after its cause', () => {
  const { presence, updateTask, collectMessages } = createNotifierFixture();
  const tab = {};
  presence.recordActivity(tab, true);
  updateTask('seen', WAITING);
  expect(collectMessages()).toEqual([]);
  presence.recordActivity(tab, true);

  // The user walks away from the focused tab.
  updateTask('missed', WAITING);
  expect(collectMessages(59_000)).toEqual([]);
  expect(collectMessages()).toEqual([expect.stringContaining('Tandem: missed|')]);

  presence.recordActivity(tab, true);
  presence.recordActivity(tab, false);
  updateTask('unfocused', WAITING);
  expect(collectMessages()).toEqual([expect.stringContaining('Tandem: unfocused|')]);
});

test('the next server sends the unsent causes that still hold, once', async () => {
  const dataDirectory = createDataDirectory();
  const { presence, tasks, updateTask } = createNotifierFixture(dataDirectory);
  presence.recordActivity({}, true);
  updateTask('seen', WAITING);
  presence.recordActivity({}, true);
  updateTask('held', { ...WAITING, round: { id: 'round-2', status: 'FAILED' } });
  updateTask('resolved', WAITING);
  vi.clearAllTimers();
  tasks.set('resolved', { ...tasks.get('resolved'), phase: 'working' });

  async function restartNotifier(): Promise<string[]> {
    const { notifier, collectMessages } = createNotifierFixture(dataDirectory);
    notifier.restorePending([...tasks.values()]);
    await vi.advanceTimersByTimeAsync(5000);
    return collectMessages(0);
  }
  expect(await restartNotifier()).toEqual([
    'Tandem: held|Its last round, round-2, failed. It is your turn. Which one?',
  ]);
  expect(await restartNotifier()).toEqual([]);
});
