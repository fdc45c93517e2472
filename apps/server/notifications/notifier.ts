import { isNotificationCurrent, listCurrentNotifications, listNotifications } from '#shared/notifications';
import type { Task } from '#protocol/task';
import type { TaskNotifications } from './message.ts';
import type { PendingFile } from './pending-file.ts';
import type { Presence } from './presence.ts';

/** Causes that follow each other within this delay make one message. */
const BATCH_DELAY_MS = 1000;

/** The longest that later causes can delay the first. */
const MAX_BATCH_DELAY_MS = 5000;

/** Resolves when the command has ended, also if it failed. */
type BatchSender = (entries: TaskNotifications[]) => Promise<void>;

/**
 * Collects the notifications of Task changes into batches. While the user is active, a batch is held: more input
 * discards it, and it is sent if none follows, since the user had then already left.
 */
export class Notifier {
  readonly #presence: Presence;
  readonly #pendingFile: PendingFile;
  readonly #sendBatch: BatchSender;
  readonly #entries = new Map<string, TaskNotifications>();
  readonly #runningBatches = new Set<TaskNotifications[]>();
  #batchStart: number | undefined;
  #timer: NodeJS.Timeout | undefined;
  #suspensionCount = 0;

  constructor(presence: Presence, pendingFile: PendingFile, sendBatch: BatchSender) {
    this.#presence = presence;
    this.#pendingFile = pendingFile;
    this.#sendBatch = sendBatch;
    presence.on('idle', () => this.#scheduleFlush());
    presence.on('input', () => {
      this.#entries.clear();
      this.#savePendingIds();
    });
  }

  /** Queues the causes that an earlier server did not send, if they still hold for one of `openTasks`. */
  restorePending(openTasks: Task[]): void {
    const pendingIds = new Set(this.#pendingFile.readTaskIds());
    for (const task of openTasks) {
      const notifications = pendingIds.has(task.id) ? listCurrentNotifications(task) : [];
      if (notifications.length > 0) this.#entries.set(task.id, { task, notifications });
    }
    this.#savePendingIds();
    this.#scheduleFlush();
  }

  /** Takes a Task's JSON before and after a change, so the Task can be of any machine. */
  handleChange(before: Task, task: Task): void {
    const added = listNotifications(before, task);
    const earlier = this.#entries.get(task.id)?.notifications ?? [];
    const notifications = [...earlier.filter((each) => isNotificationCurrent(each, task)), ...added];
    if (notifications.length > 0) this.#entries.set(task.id, { task, notifications });
    else this.#entries.delete(task.id);
    this.#savePendingIds();
    if (added.length > 0) this.#scheduleFlush();
  }

  /** Sends nothing until `operation` has settled, and then only the causes that remain. */
  async suspendDuring(operation: () => Promise<void>): Promise<void> {
    this.#suspensionCount++;
    try {
      await operation();
    } finally {
      this.#suspensionCount--;
      this.#scheduleFlush();
    }
  }

  #savePendingIds(): void {
    const entries = [...this.#entries.values(), ...[...this.#runningBatches].flat()];
    this.#pendingFile.writeTaskIds([...new Set(entries.map(({ task }) => task.id))]);
  }

  #scheduleFlush(): void {
    this.#batchStart ??= performance.now();
    const remainingMs = Math.max(0, this.#batchStart + MAX_BATCH_DELAY_MS - performance.now());
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#flush(), Math.min(BATCH_DELAY_MS, remainingMs)).unref();
  }

  #flush(): void {
    this.#batchStart = undefined;
    if (this.#suspensionCount > 0 || this.#presence.isUserActive || this.#entries.size === 0) return;
    const isBlocked = ({ task }: TaskNotifications) => Number(task.phase === 'blocked');
    const entries = [...this.#entries.values()].sort((a, b) => isBlocked(b) - isBlocked(a));
    this.#entries.clear();
    this.#runningBatches.add(entries);
    void this.#sendBatch(entries).finally(() => {
      this.#runningBatches.delete(entries);
      this.#savePendingIds();
    });
  }
}
