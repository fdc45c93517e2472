import type { Timer } from '#machines/engine/system';
import type { StoredTask } from '../database/task-repository.ts';
import type { Runtime } from './runtime.ts';

/**
 * The longest wait before the wall clock is read again. `setTimeout` does not count the time that the machine is
 * suspended, and fires at once for a delay of more than 24 days. A usage limit can last longer than either.
 */
const MAX_TIMEOUT_MS = 60_000;

/** Schedules the stored timers. Those that expired while no server ran fire immediately. Returns a stop function. */
export function watchDeadlines(runtime: Runtime): () => void {
  const timeoutsByTask = new Map<string, NodeJS.Timeout[]>();

  function fireTimer(id: string, timer: Timer): void {
    // The chart may have replaced this timer between its expiry and the transaction, so `due` must still match.
    const event = (task: StoredTask) =>
      task.system.timers.some(
        ({ actor, name, due }) => actor === timer.actor && name === timer.name && due === timer.due,
      )
        ? ({ type: 'deadline', actor: timer.actor, timer: timer.name } as const)
        : undefined;
    void runtime.recordEvent(id, { event });
  }

  /** Sets one timeout per timer, so a timer that its chart ignores, or whose commit fails, blocks no other. */
  function scheduleTimers({ id, system }: Pick<StoredTask, 'id' | 'system'>): void {
    timeoutsByTask.get(id)?.forEach(clearTimeout);
    timeoutsByTask.delete(id);
    if (system.timers.length === 0) return;

    const now = Date.now();
    const timers = system.timers.toSorted((a, b) => a.due - b.due);
    const timeouts = timers
      .filter(({ due }) => due - now <= MAX_TIMEOUT_MS)
      .map((timer) => setTimeout(() => fireTimer(id, timer), Math.max(timer.due - now, 0)));
    if (timeouts.length < timers.length)
      timeouts.push(setTimeout(() => scheduleTimers({ id, system }), MAX_TIMEOUT_MS));
    timeoutsByTask.set(id, timeouts);
  }

  runtime.active.forEach(scheduleTimers);
  runtime.on('change', ({ task, before }) => {
    if (task.system.timers !== before.system.timers) scheduleTimers(task);
  });
  return () => timeoutsByTask.forEach((timeouts) => timeouts.forEach(clearTimeout));
}
