/** What a chart emits. A chart has no side effects: `step` routes these, and the server commits them before it acts. */
import type { DeliveryMessage } from './delivery/events.ts';
import type { ErrorCode } from './error-catalog.ts';
import type { ActorMessage, TaskEvent } from './events.ts';
import type { RoundChartEvent, RoundMessage } from './round/events.ts';
import type { SessionMessage } from './session/events.ts';
import type { SlotMessage } from './slot/events.ts';
import type { InterTaskEvent, SubtaskMessage } from './subtask/events.ts';
import type { SubtaskInput } from './subtask/setup.ts';
import type { DirectedEvent, TaskMessage } from './task/events.ts';
import type {
  CheckOutcome,
  DeliveryKind,
  Exit,
  GitAction,
  Notice,
  Initiator,
  RoundStatus,
  ShellKind,
  SlotName,
  TextId,
  TimelineType,
  TypingMode,
} from './vocabulary.ts';

export type ActorId =
  | 'task'
  | 'conversation'
  | 'round'
  | `slot:${SlotName}`
  | `session:${string}`
  | `subtask:${string}`
  | `delivery:${string}`;

/** The parameters of a Session's launch, committed before the process starts. */
export interface LaunchSpec {
  session: string;
  /** Null for a Session that the Task owns directly, which has a `shellKind`. */
  slot: SlotName | null;
  shellKind?: ShellKind;
  generation: number;
  agent: string;
  resume: string | null;
}

/** The text that a delivery types, and its target slot. */
export interface DeliveryRequest {
  slot: SlotName;
  kind: DeliveryKind;
  text?: TextId;
  notice?: Notice;
  round?: string;
  mode?: TypingMode;
  /** The author of an answer, and the number of its question. */
  by?: Initiator;
  question?: number;
  /** The subtasks' outcomes that it reports. Those that are unread when it is typed are added. */
  outcomeIds?: string[];
}

/** A request to which the Task has assigned an id, a Session generation and a Revision. */
export interface NumberedDeliveryRequest extends DeliveryRequest {
  id: string;
  generation: number;
  revision: number;
}

/** Which edits are collected after a round's end, until its capture is released. */
export type LaterEdits = 'afterReport' | 'afterCancellation';

/** Why a round that was DONE did not start the Project's check. */
export type CheckSkipCause = 'captureTimedOut' | 'taskClosed' | 'superseded';

/** A side effect that the server runs from the outbox, and responds to with an event. */
export type Effect =
  | ({ type: 'launch' } & LaunchSpec)
  | { type: 'stop'; session: string }
  | { type: 'type'; delivery: string; session: string; mode: TypingMode }
  | { type: 'returnToCall'; delivery: string; session: string; callId: string }
  | { type: 'captureStart'; round: string; delivery: string }
  | { type: 'captureEnd'; round: string; check: boolean; laterEdits?: LaterEdits }
  /** `delivery` is set when it is the start capture that timed out. */
  | { type: 'abortCapture'; round: string; delivery?: string }
  | { type: 'releaseCapture'; round: string }
  | { type: 'skipCheck'; round: string; cause: CheckSkipCause }
  | { type: 'check'; round: string }
  | { type: 'stopCheck'; round: string }
  | { type: 'runGitAction'; action: GitAction; request: TextId }
  | { type: 'selectFallback'; session: string }
  /** It is applied in the transaction of the Task `taskId` that also deletes it from the outbox. */
  | { type: 'sendToTask'; taskId: string; event: InterTaskEvent }
  | { type: 'createSubtask'; subtask: string }
  | { type: 'prepareSubtask'; subtask: string }
  | { type: 'removeSubtaskWorktree'; subtask: string }
  | { type: 'createWorktree' }
  | { type: 'discardWorktree' }
  | { type: 'runSetup' }
  | { type: 'stopSetup' }
  /** Requested by the migration to storage format 2, for a setup that the previous server did not finish. */
  | { type: 'adoptSetup' }
  | { type: 'removeWorktree'; token: string };

/** An entry of the Timeline. */
export interface TimelineEntry {
  type: TimelineType;
  by: Initiator;
  slot?: SlotName;
  agent?: string;
  round?: string;
  revision?: number;
  status?: RoundStatus;
  text?: TextId;
  conversation?: string;
  otherConversation?: string;
  exit?: Exit;
  check?: CheckOutcome;
  refusal?: ErrorCode;
  /** The question's number in its round, from 1. */
  question?: number;
  action?: GitAction;
  /** The name of a subtask. */
  subtask?: string;
}

export type Output =
  | { type: 'sendToActor'; to: ActorId; message: ActorMessage | TaskEvent }
  | { type: 'createSession'; intent: LaunchSpec }
  | { type: 'createDelivery'; order: NumberedDeliveryRequest }
  | { type: 'createSubtask'; input: SubtaskInput }
  | { type: 'requestEffect'; effect: Effect }
  | { type: 'emitTimelineEvent'; entry: TimelineEntry };

/** The messages that each actor accepts. The round also resends its own events to itself. */
interface MessagesByActor {
  task: TaskMessage | DirectedEvent;
  round: RoundMessage | RoundChartEvent;
  [slot: `slot:${string}`]: SlotMessage;
  [session: `session:${string}`]: SessionMessage;
  [subtask: `subtask:${string}`]: SubtaskMessage;
  [delivery: `delivery:${string}`]: DeliveryMessage;
}

export const sendToActor = <To extends ActorId & keyof MessagesByActor>(
  to: To,
  message: MessagesByActor[To],
): Output => ({ type: 'sendToActor', to, message });
export const requestDelivery = (order: DeliveryRequest): Output => sendToActor('task', { type: 'deliver', order });
export const requestEffect = (effect: Effect): Output => ({ type: 'requestEffect', effect });
export const sendToTask = (taskId: string, event: InterTaskEvent): Output =>
  requestEffect({ type: 'sendToTask', taskId, event });
export const emitTimelineEvent = (entry: TimelineEntry): Output => ({ type: 'emitTimelineEvent', entry });
