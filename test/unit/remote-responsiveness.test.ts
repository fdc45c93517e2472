import { EventEmitter } from 'node:events';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { fanOut } from '../../apps/server/remotes/fan-out.ts';
import { Heartbeat } from '../../apps/server/remotes/heartbeat.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A machine that answers pings while `link.isUp`. */
function createRemote(name: string) {
  const link = { isUp: true };
  const socket = new EventEmitter();
  const ping = () => setTimeout(() => link.isUp && socket.emit('data') && stream.emit('pong'), 10);
  const stream = Object.assign(new EventEmitter(), { ping });
  const onSilence = vi.fn();
  const heartbeat = new Heartbeat(stream, socket, { onContact() {}, onSilence });
  return { config: { name }, heartbeat, link, socket, onSilence };
}

/** Runs operation `id`, of which each reply takes `replyMs`. `waitedMs` is on the fake clock. */
async function measureFanOut(remote, id: string, replyMs: number) {
  const startedAt = Date.now();
  const call = vi.fn(() => new Promise((resolve) => remote.link.isUp && setTimeout(resolve, replyMs, 'reply')));
  const outcome = fanOut([remote], id, call).then((result) => ({ ...result, waitedMs: Date.now() - startedAt }));
  await vi.advanceTimersByTimeAsync(replyMs + 1000);
  return { ...(await outcome), requestCount: call.mock.calls.length };
}

test('a stalled machine is waited for only until its ping is late, and is then sent nothing', async () => {
  const remote = createRemote('big');
  remote.link.isUp = false;
  const { missingMachines, waitedMs } = await measureFanOut(remote, 'search', 0);
  expect([missingMachines, waitedMs < 600]).toEqual([['big'], true]);
  for (const id of ['usageGet', 'workspaceTaskResumeAll'])
    expect(await measureFanOut(remote, id, 0)).toMatchObject({ waitedMs: 0, requestCount: 0 });

  remote.link.isUp = true;
  remote.socket.emit('data');
  expect(await measureFanOut(remote, 'usageGet', 20)).toMatchObject({ results: ['reply'] });
});

test('a slow operation is waited for once, and again after a reply in time', async () => {
  const remote = createRemote('big');
  expect(await measureFanOut(remote, 'usageGet', 3000)).toMatchObject({ missingMachines: ['big'], waitedMs: 2000 });
  expect(await measureFanOut(remote, 'search', 1500)).toMatchObject({ results: ['reply'] });
  for (const replyMs of [3000, 20])
    expect(await measureFanOut(remote, 'usageGet', replyMs)).toMatchObject({ missingMachines: ['big'], waitedMs: 0 });
  expect(await measureFanOut(remote, 'usageGet', 20)).toMatchObject({ results: ['reply'] });
});

test("an action's outcome is awaited", async () => {
  const outcome = await measureFanOut(createRemote('big'), 'workspaceTaskResumeAll', 20_000);
  expect(outcome).toMatchObject({ results: ['reply'], missingMachines: [] });
});

test('a link is stalled after 3 s without an answer, and silent after 15 s', async () => {
  const { heartbeat, link, onSilence } = createRemote('big');
  await vi.advanceTimersByTimeAsync(60_500);
  link.isUp = false;
  await vi.advanceTimersByTimeAsync(3000);
  expect(heartbeat.isStalled).toBe(false);
  await vi.advanceTimersByTimeAsync(11_000);
  expect([heartbeat.isStalled, onSilence.mock.calls.length]).toEqual([true, 0]);
  await vi.advanceTimersByTimeAsync(2000);
  expect(onSilence).toHaveBeenCalled();
});

test('after sleep a link is stalled at once, and silent at the next ping', async () => {
  const { heartbeat, onSilence } = createRemote('big');
  vi.setSystemTime(Date.now() + 3_600_000);
  expect(heartbeat.isStalled).toBe(true);
  await vi.advanceTimersByTimeAsync(1000);
  expect(onSilence).toHaveBeenCalled();
});
