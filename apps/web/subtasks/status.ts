import { CircleDashed, GitMerge, Undo2 } from 'lucide-react';
import type { SubtaskStatus } from '#machines/vocabulary';
import type { Subtask } from '#protocol/task';
import type { StatusStyle } from '../ui/Badge.tsx';
import { activityStyles, roundStyles } from '../ui/statusStyles.ts';

const statusStyles: Record<SubtaskStatus, StatusStyle> = {
  queued: { tone: 'neutral', icon: CircleDashed },
  working: activityStyles.working,
  reported: roundStyles.REVIEWING,
  integrating: { tone: 'accent', icon: GitMerge },
  rejected: roundStyles.FAILED,
  integrated: roundStyles.APPROVED,
  cancelled: roundStyles.CANCELLED,
};

export const getSubtaskStyle = ({ status, needsUser, undone }: Subtask): StatusStyle =>
  needsUser ? activityStyles.blocked : undone ? { tone: 'neutral', icon: Undo2 } : statusStyles[status];

export const getSubtaskLabelKey = ({ status, needsUser, undone }: Subtask) =>
  needsUser ? 'needsUser' : undone ? 'undone' : (`status.${status}` as const);

export const isSubtaskOpen = ({ status }: Subtask): boolean => status !== 'integrated' && status !== 'cancelled';

/** The values of the message `progress`. A cancelled subtask counts in neither. */
export const getSubtaskProgress = (subtasks: Subtask[]) => ({
  integratedCount: subtasks.filter(({ status, undone }) => status === 'integrated' && !undone).length,
  count: subtasks.filter(({ status }) => status !== 'cancelled').length,
});
