import type { Task } from '#protocol/task';
import { useCommonMessages } from '../i18n/messages.ts';
import { Mark } from '../ui/Badge.tsx';
import { getTaskStyle, hasPhaseStatus, unreachableStyle } from '../ui/statusStyles.ts';

/** The icon of a Task in a list: its phase if it is READY, and otherwise its state. */
export function TaskMark({ task }: { task: Task }) {
  const tCommon = useCommonMessages();
  if (task.unreachable) return <Mark {...unreachableStyle} label={tCommon('unreachable')} />;
  const label = hasPhaseStatus(task) ? tCommon(`phase.${task.phase}`) : tCommon(`taskState.${task.state}`);
  return <Mark {...getTaskStyle(task)} label={label} />;
}
