/** The domain's enumerations, shared by the charts, the API and the page. */

export const slotNames = ['planner', 'executor', 'terminal1', 'terminal2'] as const;
export type SlotName = (typeof slotNames)[number];

export type AgentSlotName = Extract<SlotName, 'planner' | 'executor'>;

export const isCustomTerminal = (slot: SlotName) => slot === 'terminal1' || slot === 'terminal2';

/** What a Session without a slot runs: the user's shell, or the Project's run command. */
export type ShellKind = 'shell' | 'run';

/** The shells of one Task. Each holds a PTY and a scrollback in the Session Host. */
export const MAX_SHELLS = 64;

/** The modes that the user can choose. */
export const modes = ['default', 'custom'] as const;
export type Mode = (typeof modes)[number];

/** A Task in the mode `subtask` is created by its parent's planner, and has an executor only. */
export const taskModes = [...modes, 'subtask'] as const;
export type TaskMode = (typeof taskModes)[number];

/** Each mode's slots, in the order in which they are shown. */
export const slotsByMode = {
  default: ['planner', 'executor'],
  custom: ['terminal1', 'terminal2'],
  subtask: ['executor'],
} as const satisfies Record<TaskMode, readonly SlotName[]>;

/** `integrating` includes the wait in the merge queue. */
export const subtaskStatuses = [
  'queued',
  'working',
  'reported',
  'integrating',
  'rejected',
  'integrated',
  'cancelled',
] as const;
export type SubtaskStatus = (typeof subtaskStatuses)[number];

/** The maximum of the setting `parallelLimit`. Each running subtask has an agent process and a worktree. */
export const MAX_PARALLEL_SUBTASKS = 16;

/** The subtasks of one Task that are neither integrated nor cancelled. */
export const MAX_OPEN_SUBTASKS = 64;

/** All subtasks of one Task. Each is an actor, and an item in every push of the Task. */
export const MAX_SUBTASKS = 256;

export const taskStates = [
  'STARTING',
  'AWAITING_INPUT',
  'READY',
  'PARTIAL',
  'FAILED',
  'CLOSING',
  'CLOSED',
  'ARCHIVED',
] as const;
export type TaskState = (typeof taskStates)[number];

export const taskStatuses = ['STARTING', 'AWAITING_INPUT', 'RUNNING', 'DEGRADED', 'EXITED', 'ERROR', 'CLOSED'] as const;
export type TaskStatus = (typeof taskStatuses)[number];

export const slotStates = [
  'LAUNCHING',
  'STARTING',
  'AWAITING_INPUT',
  'OVERDUE',
  'ROLE_UNCERTAIN',
  'READY',
  'STOPPING',
  'EXITED',
  'FAILED',
  'CLOSED',
] as const;
export type SlotState = (typeof slotStates)[number];

/** `waiting` is a planner whose tool call waits for the executor. */
export const activities = ['idle', 'working', 'waiting', 'blocked', 'unknown'] as const;
export type Activity = (typeof activities)[number];

/**
 * What a terminal shows. `loading` is a recognised screen that passes by itself, `idle` an empty prompt, `draft` a
 * prompt that holds text, and `dialog` anything that waits for the user's choice.
 */
export const screenKinds = ['unknown', 'loading', 'idle', 'draft', 'working', 'dialog'] as const;
export type ScreenKind = (typeof screenKinds)[number];

/** An agent that shows its prompt has finished its startup, even in the middle of a turn. */
export const isPromptScreen = (kind: ScreenKind | undefined): boolean =>
  kind === 'idle' || kind === 'draft' || kind === 'working';

export const dialogKinds = [
  'login',
  'trust',
  'update',
  'permission',
  'question',
  'limit',
  'picker',
  'conversationLocked',
  'conversationArchived',
  'conversationList',
  'other',
] as const;
export type DialogKind = (typeof dialogKinds)[number];

/** A screen's classification, and the name of the adapter's rule that matched. It holds none of the screen's text. */
export interface ScreenClassification {
  kind: ScreenKind;
  dialog?: DialogKind;
  rule: string;
  /** Set on a draft or an unknown screen while the CLI signals a turn. */
  duringTurn?: true;
  /** The CLI holds a prompt of the user's until its turn ends. */
  hasQueuedPrompt?: true;
  /** The agent has a background command, whose end starts a turn. */
  hasBackgroundCommand?: true;
}

/** Why a turn failed. `server` includes network errors. */
export const turnErrorKinds = ['usageLimit', 'server', 'auth', 'other'] as const;
export type TurnErrorKind = (typeof turnErrorKinds)[number];

/** What will advance a Task: its agents, the user, or the reset of a usage limit. */
export const phases = ['working', 'blocked', 'limited', 'waiting', 'finished', 'closed'] as const;
export type Phase = (typeof phases)[number];

/** What a Task in the phase `working` is working on. `prompt` is any other turn, and `retry` the wait after an error. */
export const workKinds = [
  'startup',
  'setup',
  'prompt',
  'round',
  'question',
  'check',
  'review',
  'retry',
  'subtasks',
  'parent',
] as const;
export type WorkKind = (typeof workKinds)[number];

export const conversationStates = ['identifying', 'reserved', 'bound', 'unavailable', 'conflict'] as const;
export type ConversationState = (typeof conversationStates)[number];

/**
 * The result of checking a UUID against the planner's records, for one working directory. Only `valid` can be bound or
 * resumed.
 */
export const recordVerdicts = ['valid', 'missing', 'ambiguous', 'notPrimary', 'wrongProject', 'unreadable'] as const;
export type RecordVerdict = (typeof recordVerdicts)[number];

export const roundStatuses = [
  'SENT',
  'WORKING',
  'DONE',
  'REVIEWING',
  'APPROVED',
  'CHANGES_REQUESTED',
  'FAILED',
  'CANCELLED',
] as const;
export type RoundStatus = (typeof roundStatuses)[number];

export const reportStatuses = ['working', 'done', 'failed'] as const;
export type ReportStatus = (typeof reportStatuses)[number];

export const verdicts = ['reviewing', 'approved', 'changes-requested'] as const;
export type Verdict = (typeof verdicts)[number];

/** What the user can do in the executor's terminal during a round. The round's evidence names each. */
export const userInputs = ['userPromptedExecutor', 'userAnsweredDialog'] as const;
export type UserInput = (typeof userInputs)[number];

/** A capture of the working tree that takes longer fails, and the round goes on without a diff. */
export const CAPTURE_TIMEOUT_MS = 60_000;

/** A setup command that takes longer is ended. A cold install of a large project fits. */
export const SETUP_TIMEOUT_MS = 30 * 60_000;

/** A tool call that has waited this long returns, and its notice is typed. The CLI's own timeout must be longer. */
export const CALL_WAIT_TIMEOUT_MS = 12 * 3_600_000;

export const checkOutcomes = ['passed', 'failed', 'timedOut', 'notRun'] as const;
export type CheckOutcome = (typeof checkOutcomes)[number];

export const deliveryStates = ['queued', 'typing', 'submitted', 'uncertain', 'withdrawn'] as const;
export type DeliveryState = (typeof deliveryStates)[number];

/** `message` is the user's own text, and `notice` is Tandem's. A verdict's note is a message that has a `Notice`. */
export const deliveryKinds = ['role', 'instruction', 'notice', 'message', 'answer'] as const;
export type DeliveryKind = (typeof deliveryKinds)[number];

/**
 * How a delivery is typed. `automatic` requires an idle, empty prompt. `now` is the user's "Send now", which also types
 * into a running turn, and on an unknown screen only pastes. `userConfirmed` presses Enter on an unknown screen too,
 * because the user has confirmed that the terminal is ready.
 */
export const typingModes = ['automatic', 'now', 'userConfirmed'] as const;
export type TypingMode = (typeof typingModes)[number];

/** The reasons why a delivery's arrival is unknown. */
export const uncertainties = ['leftToUser', 'screenChanged', 'noEvidence', 'serverRestarted', 'sessionEnded'] as const;
export type Uncertainty = (typeof uncertainties)[number];

export const languages = ['en', 'zh-CN'] as const;
export type Language = (typeof languages)[number];

export const initiators = ['user', 'planner', 'executor', 'tandem'] as const;
export type Initiator = (typeof initiators)[number];

export const gitActions = ['commit', 'merge', 'pullRequest', 'update', 'resolve', 'undo', 'redo', 'integrate'] as const;
export type GitAction = (typeof gitActions)[number];

export interface RunningGitAction {
  action: GitAction;
  /** The text that holds its options. The id also identifies this run. */
  request: TextId;
  by: Initiator;
  /** The round that it applies to. */
  round?: string;
}

/** An Undo or a Redo that the agent in `slot` has not been told of. */
export interface UndoNote {
  slot: SlotName;
  round: string;
  action: 'undo' | 'redo';
  /** The delivery that was being typed when the action ended, whose text does not have the note. */
  missedBy: string | null;
}

export const timelineTypes = [
  'created',
  'imported',
  'renamed',
  'closed',
  'reopened',
  'restarted',
  'terminalRestarted',
  'archived',
  'unarchived',
  'paused',
  'unpaused',
  'executorReplaced',
  'launchFailed',
  'exited',
  'markedReady',
  'reserved',
  'bound',
  'conflict',
  'returned',
  'handedOver',
  'attested',
  'message',
  'messageWithdrawn',
  'messageResent',
  'round',
  'roundInterrupted',
  'checked',
  'reportRefused',
  'turnFailed',
  'limitReached',
  'finished',
  'question',
  'answer',
  'approvalRequested',
  'instructionAccepted',
  'instructionEdited',
  'approvalEnabled',
  'approvalDisabled',
  'userPromptedExecutor',
  'userAnsweredDialog',
  'gitAction',
  'gitActionFailed',
  'delegated',
  'subtaskCancelled',
] as const;
export type TimelineType = (typeof timelineTypes)[number];

/** Tandem's notices to an agent. `nudge` goes to the executor, `continue` to either, and the others to the planner. */
export type Notice =
  | 'done'
  | 'failed'
  | 'interrupted'
  | 'ready'
  | 'nudge'
  | 'verdictReminder'
  | 'continue'
  | 'question'
  | 'userRejected'
  | 'userAnsweredLate'
  | 'userApproved'
  | 'userRequestedChanges'
  | 'userCancelled'
  | 'userNote'
  | 'treeChanged'
  | 'subtasks';

export interface Exit {
  code: number | null;
  signal: string | null;
}

/** The id of a separately stored text. No instruction, summary or title enters a chart, and so none enters its log. */
export type TextId = string;

export const isUuid = (text: string): boolean => /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(text);
