import {
  Archive,
  Circle,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleHelp,
  CircleSlash,
  CircleX,
  Clock,
  Contrast,
  Eye,
  Info,
  LoaderCircle,
  MessageCircle,
  RotateCcw,
  Send,
  Unplug,
} from 'lucide-react';
import type { Activity, Phase, RoundStatus, SlotState, TaskState } from '#machines/vocabulary';
import type { BlockerView, Task } from '#protocol/task';
import type { StatusStyle } from './Badge.tsx';

export const taskStyles: Record<TaskState, StatusStyle> = {
  STARTING: { tone: 'accent', icon: CircleDashed },
  AWAITING_INPUT: { tone: 'warning', icon: CircleAlert },
  READY: { tone: 'success', icon: CircleDot },
  PARTIAL: { tone: 'warning', icon: Contrast },
  FAILED: { tone: 'danger', icon: CircleX },
  CLOSING: { tone: 'neutral', icon: LoaderCircle },
  CLOSED: { tone: 'neutral', icon: Circle },
  ARCHIVED: { tone: 'neutral', icon: Archive },
};

export const slotStyles: Record<SlotState, StatusStyle> = {
  LAUNCHING: taskStyles.STARTING,
  STARTING: taskStyles.STARTING,
  AWAITING_INPUT: taskStyles.AWAITING_INPUT,
  OVERDUE: { tone: 'warning', icon: CircleHelp },
  ROLE_UNCERTAIN: { tone: 'danger', icon: CircleHelp },
  READY: taskStyles.READY,
  STOPPING: taskStyles.CLOSING,
  EXITED: taskStyles.FAILED,
  FAILED: taskStyles.FAILED,
  CLOSED: taskStyles.CLOSED,
};

export const activityStyles: Record<Activity, StatusStyle> = {
  idle: taskStyles.READY,
  working: { tone: 'accent', icon: LoaderCircle },
  waiting: { tone: 'neutral', icon: CircleDashed },
  blocked: taskStyles.AWAITING_INPUT,
  unknown: { tone: 'neutral', icon: CircleHelp },
};

export const roundStyles: Record<RoundStatus, StatusStyle> = {
  SENT: { tone: 'accent', icon: Send },
  WORKING: { tone: 'accent', icon: CircleDashed },
  DONE: { tone: 'accent', icon: CircleDot },
  REVIEWING: { tone: 'accent', icon: Eye },
  APPROVED: { tone: 'success', icon: CircleCheck },
  CHANGES_REQUESTED: { tone: 'warning', icon: RotateCcw },
  FAILED: { tone: 'danger', icon: CircleX },
  CANCELLED: { tone: 'neutral', icon: CircleSlash },
};

/** Neutral, since the state on an unreachable machine is unknown. */
export const unreachableStyle: StatusStyle = { tone: 'neutral', icon: Unplug };

const phaseStyles: Record<Phase, StatusStyle> = {
  working: activityStyles.working,
  blocked: activityStyles.blocked,
  limited: { tone: 'warning', icon: Clock },
  waiting: { tone: 'accent', icon: MessageCircle },
  finished: { tone: 'success', icon: CircleCheck },
  closed: taskStyles.CLOSED,
};

/** READY says only that the terminals run. Once the Task has been asked something, its phase says more. */
export const hasPhaseStatus = ({ state, phase, stoppedAt }: Task): boolean =>
  state === 'READY' && (phase !== 'waiting' || stoppedAt !== null);

/** It is green only if nothing needs the user, so not for a result whose check did not pass. */
export function getTaskStyle(task: Task): StatusStyle {
  if (!hasPhaseStatus(task)) return taskStyles[task.state];
  const hasCheckProblem = task.phase === 'finished' && (task.result?.check ?? 'passed') !== 'passed';
  return hasCheckProblem ? phaseStyles.blocked : phaseStyles[task.phase];
}

export function getBlockerStyle(task: Task, { code, needsUser }: BlockerView): StatusStyle {
  if (code === 'ready') return getTaskStyle(task);
  if (code === 'plannerLimited' || code === 'executorLimited') return phaseStyles.limited;
  if (!needsUser) return { tone: 'neutral', icon: Info };
  return { tone: task.state === 'FAILED' ? 'danger' : 'warning', icon: CircleAlert };
}
