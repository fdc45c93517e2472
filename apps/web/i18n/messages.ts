import type { Remedy } from '#machines/user-actions';
import type {
  Activity,
  CheckOutcome,
  DeliveryKind,
  DeliveryState,
  Mode,
  Initiator,
  Phase,
  RoundStatus,
  SlotName,
  SlotState,
  TaskState,
} from '#machines/vocabulary';
import type { Task } from '#protocol/task';
import { defineMessages } from './i18n.ts';

/** Display labels for the charts' states, actions and other enums. */
const en = {
  unreachable: 'Unreachable',
  missingMachines: 'No answer from {{names}}, so this may be incomplete.',
  taskState: {
    STARTING: 'Starting',
    AWAITING_INPUT: 'Awaiting input',
    READY: 'Ready',
    PARTIAL: 'Partial',
    FAILED: 'Failed',
    CLOSING: 'Closing',
    CLOSED: 'Closed',
    ARCHIVED: 'Archived',
  } satisfies Record<TaskState, string>,
  slotState: {
    LAUNCHING: 'launching',
    STARTING: 'starting',
    AWAITING_INPUT: 'needs you',
    OVERDUE: 'not recognised',
    ROLE_UNCERTAIN: 'role uncertain',
    READY: 'running',
    STOPPING: 'stopping',
    EXITED: 'ended',
    FAILED: 'not started',
    CLOSED: 'closed',
  } satisfies Record<SlotState, string>,
  activity: {
    idle: 'idle',
    working: 'working',
    waiting: 'waiting for the executor',
    awaitsApproval: 'waiting for your approval',
    blocked: 'needs you',
    unknown: 'unknown',
  } satisfies Record<Activity | 'awaitsApproval', string>,
  slot: { planner: 'planner', executor: 'executor', terminal1: 'terminal 1', terminal2: 'terminal 2' } satisfies Record<
    SlotName,
    string
  >,
  mode: { default: 'Default Collaboration', custom: 'Custom Terminals' } satisfies Record<Mode, string>,
  party: { user: 'You', planner: 'Planner', executor: 'Executor', tandem: 'Tandem' } satisfies Record<
    Initiator,
    string
  >,
  roundStatus: {
    SENT: 'Sent',
    WORKING: 'Working',
    DONE: 'Done',
    REVIEWING: 'In review',
    APPROVED: 'Approved',
    CHANGES_REQUESTED: 'Changes requested',
    FAILED: 'Failed',
    CANCELLED: 'Cancelled',
  } satisfies Record<RoundStatus, string>,
  phase: {
    working: 'Working',
    blocked: 'Blocked',
    limited: 'Usage limit',
    waiting: 'Your turn',
    finished: 'Finished',
    closed: 'Closed',
  } satisfies Record<Phase, string>,
  check: {
    running: 'Check running',
    passed: 'Check passed',
    failed: 'Check failed',
    timedOut: 'Check timed out',
    notRun: 'Check not run',
  } satisfies Record<CheckOutcome | 'running', string>,
  deliveryKind: {
    role: 'Role',
    instruction: 'Instruction',
    notice: 'Notice',
    message: 'Message',
    answer: 'Answer',
  } satisfies Record<DeliveryKind, string>,
  deliveryState: {
    queued: 'Waiting',
    typing: 'Being typed',
    submitted: 'Delivered',
    uncertain: 'Uncertain',
    withdrawn: 'Withdrawn',
  } satisfies Record<DeliveryState, string>,
  action: {
    close: 'Close',
    reopen: 'Reopen',
    recoverExecutor: 'Recover executor',
    continue: 'Continue startup',
    restart: 'Restart Pair',
    restartEnded: 'Restart terminal',
    return: 'Return to saved conversation',
    handOver: 'Continue in a new Task',
    archive: 'Archive',
    unarchive: 'Unarchive',
    delete: 'Delete data',
    pause: 'Pause deliveries',
    unpause: 'Resume deliveries',
    say: 'Message {{planner}}',
    tell: 'Tell {{planner}}',
    nudge: 'Ask for a report',
    retry: 'Retry now',
    replaceExecutor: 'Replace executor',
    approve: 'Approve',
    requestChanges: 'Request changes',
    cancel: 'Cancel round',
    answer: 'Answer',
    accept: 'Review instruction',
    reject: 'Reject',
    setApproval: 'Approve each instruction',
    markReady: 'Mark ready',
    sendNow: 'Send now',
    resend: 'Resend',
    withdraw: 'Withdraw',
    openTerminal: 'Go to terminal',
    openSubtask: 'Open subtask',
  } satisfies Record<Remedy | 'recoverExecutor' | 'withdraw', string>,
};

/** Reopen has a different label when only the executor needs to start. */
export const getReopenLabelKey = ({ recovery }: Task) =>
  recovery === 'recoverExecutor' ? 'action.recoverExecutor' : 'action.reopen';

export type CommonMessages = typeof en;
export const useCommonMessages = defineMessages('i18n', en);
