/**
 * The state that a Task's actors can read of each other. It is derived from the snapshots (`task-state.ts`) and
 * attached to every event, so no actor keeps a copy of another's state.
 */
import type { SubtaskContext } from '../subtask/setup.ts';
import type {
  ConversationState,
  DeliveryKind,
  DeliveryState,
  DialogKind,
  Initiator,
  Notice,
  RoundStatus,
  RunningGitAction,
  ScreenKind,
  ShellKind,
  SlotName,
  SlotState,
  TaskState,
  TextId,
  TurnErrorKind,
} from '../vocabulary.ts';

export interface DerivedSlot {
  /** Null for a slot that the Task's mode does not have. */
  state: SlotState | null;
  agent: string;
  generation: number;
  /** The id of the current generation's Session, which may be yet to start. */
  session: string;
  /** The process of the slot's latest Session. */
  process: 'none' | 'launching' | 'running' | 'stopping' | 'ended' | 'failed';
  screen: ScreenKind;
  dialog: DialogKind | null;
  /** The screen shows a turn, or the CLI signals one behind a draft or an unrecognised screen. */
  isInTurn: boolean;
  /** The CLI holds a prompt of the user's until its turn ends. */
  hasQueuedPrompt: boolean;
  /** The agent has a background command, whose end starts a turn. */
  hasBackgroundCommand: boolean;
  /** The user interrupted a turn, and has given no prompt since. */
  interrupted: boolean;
  /** The executor's context was cleared, and no delivery has repeated its role since. */
  isRoleLost: boolean;
  requiresRoleInput: boolean;
  startupSeconds: number;
}

/** A Session without a slot. */
export interface DerivedShell {
  session: string;
  kind: ShellKind;
  process: Exclude<DerivedSlot['process'], 'none'>;
}

/** An agent's last turn failed, and none has started since. */
export interface DerivedTurnError {
  state: 'backingOff' | 'limited' | 'needsUser' | 'continuing';
  kind: TurnErrorKind;
  resetsAt: number | null;
  continuesByItself: boolean;
}

export interface DerivedDelivery {
  id: string;
  slot: SlotName;
  generation: number;
  kind: DeliveryKind;
  state: DeliveryState;
  text: TextId | undefined;
  notice: Notice | undefined;
  round: string | undefined;
  /** A message to the planner that is unsent or uncertain, and that the user has neither resent nor dismissed. */
  isOffered: boolean;
  /** It is uncertain and flagged, and its text waits in the prompt for the user to submit it. */
  isInPrompt: boolean;
  /** Its text was pasted, and the user has yet to press Enter. */
  isLeftToUser: boolean;
  includesRole: boolean;
  /** The author of an answer, and the number of its question. */
  by: Initiator | undefined;
  question: number | undefined;
  outcomeIds: string[] | undefined;
}

export interface DerivedSubtask extends Pick<
  SubtaskContext,
  'name' | 'childId' | 'title' | 'agent' | 'outcome' | 'failure' | 'child' | 'queueIndex' | 'sentSequence'
> {
  /** The active states of the regions `status` and `child`. */
  state:
    | 'queued'
    | 'starting'
    | 'withChild'
    | 'approved'
    | 'integrating'
    | 'rejected'
    | 'preparing'
    | 'integrated'
    | 'cancelled';
  link: 'absent' | 'creating' | 'present' | 'lost';
  /** Its latest round, as `subtask-N.round-M`. */
  round: string;
  /** When its state or its child's last changed. */
  updatedAt: number;
}

export interface DerivedRound {
  id: string;
  status: RoundStatus;
  interrupted: boolean;
  /** True while the round's end is being captured, or its check runs. */
  isCollectingArtifacts: boolean;
  /** The agent that owes the report or the verdict has had its automatic reminder. */
  isReminded: boolean;
  /** The instruction has no delivery until the user accepts it. */
  awaitsApproval: boolean;
  /** The executor's open question. */
  question: TextId | null;
  /** The latest delivery of its instruction. */
  instruction: DerivedDelivery | undefined;
}

export interface DerivedState {
  state: TaskState;
  /** Also true while an archived Task is still CLOSING. */
  archived: boolean;
  paused: boolean;
  /** True until the worktree that the Task was created with exists. No client sees the Task meanwhile. */
  isProvisional: boolean;
  /** Null if the worktree's setup has ended, or there is none. */
  setup: 'running' | 'interrupted' | null;
  gitAction: RunningGitAction | null;
  isRemovingWorktree: boolean;
  /** True if the Task ran in a worktree that has been removed. */
  worktreeRemoved: boolean;
  slots: Record<SlotName, DerivedSlot>;
  /** Also those that the Task has released, until their processes are gone. */
  shells: DerivedShell[];
  turnErrors: Partial<Record<SlotName, DerivedTurnError>>;
  progress: 'unprompted' | 'running' | 'stopped' | 'finished';
  /** The user has just pressed Enter in an agent's terminal, and no turn has started yet. */
  hasTerminalPrompt: boolean;
  /** The planner's Conversation gets its role with the next text that is typed. */
  isPlannerRoleMissing: boolean;
  conversation: { state: ConversationState; id: string | null; other: string | null; showsOther: boolean };
  revision: number;
  round: DerivedRound | null;
  /** The planner's tool call that waits for a notice. */
  waitingCallId: string | null;
  /** Oldest first. */
  deliveries: DerivedDelivery[];
  isSubtask: boolean;
  /** In the order of their delegation. */
  subtasks: DerivedSubtask[];
  approveRounds: boolean;
  parallelLimit: number;
  roundLimit: number;
  unattendedRoundCount: number;
}

export const formatSessionId = (task: string, slot: SlotName | ShellKind, generation: number): string =>
  `${task}-${slot}-${generation}`;

export const isShellSessionId = (session: string): boolean => /-(shell|run)-\d+$/.test(session);

export const hasShellEnded = ({ process }: DerivedShell): boolean => process === 'ended' || process === 'failed';

/** Open or CLOSING, so it may have processes. The API and the page list such a Task with the open ones. */
export const isActive = ({ state }: Pick<DerivedState, 'state'>): boolean => state !== 'CLOSED' && state !== 'ARCHIVED';

/** Its terminals are meant to run. */
export const isOpen = (task: Pick<DerivedState, 'state'>): boolean => isActive(task) && task.state !== 'CLOSING';

export const isWorktreeUnavailable = (derived: DerivedState): boolean =>
  derived.isRemovingWorktree || derived.worktreeRemoved;

/** Live, and its startup is not finished. */
export const isStarting = ({ state }: DerivedSlot): boolean =>
  state === 'STARTING' || state === 'AWAITING_INPUT' || state === 'OVERDUE';

export const isLive = (slot: DerivedSlot): boolean =>
  isStarting(slot) || slot.state === 'READY' || slot.state === 'ROLE_UNCERTAIN';

/** Neither live nor launching. */
export const isDown = (slot: DerivedSlot): boolean =>
  slot.state !== null && slot.state !== 'LAUNCHING' && !isLive(slot);

export const hasMatchingSlot = (derived: DerivedState, test: (slot: DerivedSlot) => boolean): boolean =>
  Object.values(derived.slots).some(test);

export const isPending = ({ state }: DerivedDelivery): boolean => state === 'queued' || state === 'typing';

/** A delivery of the note that the user wrote with a verdict or a cancellation. */
export const isUserNote = ({ kind, notice }: DerivedDelivery): boolean => kind === 'message' && notice !== undefined;

/** The delivery may still reach its agent, by itself or because the user resends it. */
export const isOutstanding = (delivery: DerivedDelivery): boolean => isPending(delivery) || delivery.isOffered;

export const hasUnreadNote = ({ deliveries }: DerivedState): boolean =>
  deliveries.filter(isUserNote).some(isOutstanding);

export const listPendingDeliveries = (derived: DerivedState, slot: SlotName): DerivedDelivery[] =>
  derived.deliveries.filter((delivery) => delivery.slot === slot && isPending(delivery));

/** The deliveries to a slot's current Session. */
export const listSessionDeliveries = (derived: DerivedState, slot: SlotName): DerivedDelivery[] =>
  derived.deliveries.filter(
    (delivery) => delivery.slot === slot && delivery.generation === derived.slots[slot].generation,
  );

export const listDeliveriesInPrompt = (derived: DerivedState, slot: SlotName): DerivedDelivery[] =>
  listSessionDeliveries(derived, slot).filter(({ isInPrompt }) => isInPrompt);

/** The round is with its executor, which can still report. */
export const isRoundInProgress = ({ round }: DerivedState): boolean =>
  round !== null && (round.status === 'SENT' || round.status === 'WORKING') && !round.interrupted;

export const isAwaitingVerdict = ({ round }: DerivedState): boolean =>
  round?.status === 'DONE' || round?.status === 'REVIEWING';

/** The round is in progress, or it was cancelled and the executor is still in a turn. */
export function isExecutorBusy(derived: DerivedState): boolean {
  const { state, screen, isInTurn } = derived.slots.executor;
  const isBusy = state === 'READY' && (isInTurn || screen === 'dialog');
  return isRoundInProgress(derived) || (derived.round?.status === 'CANCELLED' && isBusy);
}

/** An edit of the working tree would count as the work of the Task's own round. */
export const roundCoversEdits = (derived: DerivedState): boolean =>
  isOpen(derived) &&
  (isExecutorBusy(derived) || isAwaitingVerdict(derived) || derived.round?.isCollectingArtifacts === true);
