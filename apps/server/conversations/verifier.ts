import { setTimeout as sleep } from 'node:timers/promises';
import type { TaskEvent } from '#machines/events';
import { isUuid } from '#machines/vocabulary';
import type { Runtime } from '../runtime/runtime.ts';
import type { StoredTask, TaskMetadata, TaskRepository } from '../database/task-repository.ts';
import { getWorkingDirectory } from '../database/working-directory.ts';
import type { Adapter } from '../agents/adapter.ts';
import { findContinuationRoot } from './continuation.ts';
import { locateRecord } from './record-location.ts';

/** A planner writes its record about 50 ms after the prompt. After the last retry, the next prompt verifies again. */
const RETRY_DELAYS_MS = [0, 40, 120, 400, 1500];

/** A Conversation id that a planner Session reported: a full UUID, or a prefix from its title. */
export interface ConversationCandidate {
  task: string;
  session: string;
  /** The Session's launch settings. Only a planner's have `home`. */
  profile: { adapter: Adapter | undefined; home?: string };
  candidate: string;
}

/** `resolveMovedPath` of `projects/former-paths.ts`, which is in a higher layer. */
type MovedPathResolver = (projectId: string, path: string, isHeld: boolean) => string;

/** Verifies a candidate from the logs, the title, a signal or a tool call, and sends the result to the charts. */
export class ConversationVerifier {
  readonly #runtime: Runtime;
  readonly #tasks: TaskRepository;
  readonly #resolveMovedPath: MovedPathResolver;

  constructor(runtime: Runtime, tasks: TaskRepository, resolveMovedPath: MovedPathResolver) {
    this.#resolveMovedPath = resolveMovedPath;
    this.#runtime = runtime;
    this.#tasks = tasks;
  }

  /** Retries after each of `RETRY_DELAYS_MS`, because the record may not be written yet. */
  async verify(reportedCandidate: ConversationCandidate): Promise<void> {
    for (const delayMs of RETRY_DELAYS_MS) {
      if (delayMs > 0) await sleep(delayMs, undefined, { ref: false });
      if (await this.verifyOnce(reportedCandidate)) return;
    }
  }

  /**
   * For a candidate from a signal, whose reader waits meanwhile. A switch must be known before the next delivery, so it
   * is retried. A first record is not awaited, because each turn nominates it again.
   */
  async verifySignal(reportedCandidate: ConversationCandidate): Promise<void> {
    const hasConversation = Boolean(this.#runtime.find(reportedCandidate.task)?.derived.conversation.id);
    await (hasConversation ? this.verify(reportedCandidate) : this.verifyOnce(reportedCandidate));
  }

  /** Returns false while the candidate's record is missing or unreadable. */
  async verifyOnce({
    task: id,
    session,
    profile: { adapter, home },
    candidate,
  }: ConversationCandidate): Promise<boolean> {
    if (!adapter?.conversation || !home) return true;
    const task = this.#runtime.find(id);
    const currentConversation = task?.derived.conversation;
    if (!task || task.derived.slots.planner.session !== session) return true;
    if (
      currentConversation?.state === 'conflict' ||
      (currentConversation?.state === 'bound' && currentConversation.id?.startsWith(candidate))
    )
      return true;

    const conversation = isUuid(candidate)
      ? candidate
      : await adapter.conversation.findByPrefix?.({ home, prefix: candidate });
    if (!conversation) return false;
    const { verdict: record, directory } = await locateRecord(adapter.conversation, {
      home,
      id: conversation,
      cwd: getWorkingDirectory(task.metadata),
      resolveMovedPath: (path) =>
        this.#resolveMovedPath(task.projectId, path, conversation === currentConversation?.id),
    });
    if (record === 'missing') return false;
    const isTaken = () => (this.#tasks.findConversationHolder(conversation) ?? task.id) !== task.id;
    let metadata = directory === undefined ? undefined : await this.#describeDirectory(task, conversation, directory);
    if (isTaken()) metadata = { ...metadata, takenConversation: conversation };

    const createEvent = (): TaskEvent => ({
      type: 'conversation.seen',
      session,
      conversation,
      record,
      taken: isTaken(),
    });
    await this.#runtime.recordEvent(id, { event: createEvent, metadata });
    // A partially written record is unreadable, so the caller retries.
    return record !== 'unreadable';
  }

  async #describeDirectory(task: StoredTask, conversation: string, path: string): Promise<Partial<TaskMetadata>> {
    const root = await findContinuationRoot({ runtime: this.#runtime, tasks: this.#tasks }, task, path);
    return { otherDirectory: { conversation, path, canContinue: root !== undefined } };
  }
}
