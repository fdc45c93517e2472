/** Applies one event: runs the pure `step`, and writes the resulting rows. The caller owns the transaction. */
import type { TaskEvent } from '#machines/events';
import { selectDerivedState } from '#machines/selectors/task-state';
import type { TimelineEntry } from '#machines/outputs';
import { step, type PreconditionResult } from '#machines/engine/step';
import { getSingletonActor, isInState } from '#machines/engine/system';
import type { TextId } from '#machines/vocabulary';
import type { LogRepository } from '../database/log-repository.ts';
import type { Job, OutboxRepository } from '../database/outbox-repository.ts';
import type { StoredTask, TaskMetadata, TaskRepository } from '../database/task-repository.ts';
import { createText, type Text, type TextRepository } from '../database/text-repository.ts';
import type { TimelineRepository } from '../database/timeline-repository.ts';

/** The repositories that one step writes to. */
export interface StepRepositories {
  tasks: TaskRepository;
  log: LogRepository;
  texts: TextRepository;
  timeline: TimelineRepository;
  outbox: OutboxRepository;
}

/** An event that, if it is accepted, releases the Conversation that the unreadable Task `abandonedTaskId` holds. */
interface Takeover {
  event: TaskEvent;
  abandonedTaskId: string;
}

/** Builds an event from what is stored. It is called inside the transaction, and must not write. */
export type EventFactory = (task: StoredTask) => TaskEvent | Takeover | undefined;

export interface Submission {
  event?: TaskEvent | EventFactory;
  /** The text whose id `event` contains. */
  text?: Text;
  /** A metadata patch, applied unless a precondition rejects or ignores `event`. */
  metadata?: Partial<TaskMetadata>;
  /** The outbox job that the event responds to. It is deleted even if a precondition stops the event. */
  completedJobId?: number;
  /** Writes a feature's own rows in the event's transaction. It is called only if no precondition stops the event. */
  onAccepted?: () => void;
  /** As `onAccepted`, but is always called, also without `event`. */
  onTransaction?: () => void;
}

/** Creates a submission whose event refers to `content` by text id. */
export function createTextSubmission(content: string, createEvent: (text: TextId) => TaskEvent): Submission {
  const text = createText(content);
  return { event: createEvent(text.id), text };
}

export interface Change {
  before: StoredTask;
  task: StoredTask;
  timelineEntries: TimelineEntry[];
  jobs: Job[];
  ruling?: PreconditionResult;
  deleted: boolean;
}

/** Event types that are logged even when they change no actor. */
const alwaysLoggedEventTypes = new Set<TaskEvent['type']>(['server.restarted']);

/** A chart can keep the text of an event that a precondition stopped: a repeated verdict's note, a rejected report. */
const isTextReferenced = (id: TextId, { derived }: StoredTask, timelineEntries: TimelineEntry[]) =>
  [...derived.deliveries, ...timelineEntries].some(({ text }) => text === id);

function resolveEvent({ event }: Submission, task: StoredTask): Partial<Takeover> {
  const resolved = typeof event === 'function' ? event(task) : event;
  return resolved && 'abandonedTaskId' in resolved ? resolved : { event: resolved };
}

export function applySubmission(
  repositories: StepRepositories,
  before: StoredTask,
  submission: Submission,
  at: number,
): Change {
  const { event, abandonedTaskId } = resolveEvent(submission, before);
  const outcome = event && step(before.system, event, at);
  const {
    ruling: preconditionResult,
    timelineEntries = [],
    effects = [],
    reactions: transitionRecords = [],
    system = before.system,
  } = outcome ?? {};
  const unchanged = { before, task: before, timelineEntries: [], jobs: [], ruling: preconditionResult, deleted: false };
  if (submission.completedJobId !== undefined) repositories.outbox.delete(submission.completedJobId);
  submission.onTransaction?.();
  if (event && !preconditionResult) {
    if (abandonedTaskId) repositories.tasks.releaseConversation(abandonedTaskId);
    submission.onAccepted?.();
  }

  const hasChanged = transitionRecords.length > 0 || system.timers !== before.system.timers;
  const isLogged = event && (hasChanged || preconditionResult || alwaysLoggedEventTypes.has(event.type));
  const metadata =
    submission.metadata && !preconditionResult ? { ...before.metadata, ...submission.metadata } : before.metadata;
  const wasNeverCreated = before.position === 0 && preconditionResult;
  if (wasNeverCreated || (!isLogged && metadata === before.metadata)) return unchanged;

  const next: StoredTask = {
    ...before,
    metadata,
    system,
    derived: selectDerivedState(system),
    version: before.version + 1,
    checkpoint: isLogged ? repositories.log.getNextCheckpoint(before) : before.checkpoint,
  };
  if (isInState(getSingletonActor(system, 'task'), 'lifecycle.deleted')) {
    repositories.tasks.delete(before.id);
    return { ...unchanged, task: next, deleted: true };
  }

  const task = repositories.tasks.save(next, before);
  const { text } = submission;
  if (text && (!preconditionResult || isTextReferenced(text.id, next, timelineEntries)))
    repositories.texts.add(task.id, text);
  if (isLogged) repositories.log.add(before, at, { event, ruling: preconditionResult, reactions: transitionRecords });
  for (const entry of timelineEntries) repositories.timeline.add(task.id, at, entry);
  return {
    ...unchanged,
    task,
    timelineEntries,
    jobs: effects.map((effect) => repositories.outbox.add(task.id, effect)),
  };
}
