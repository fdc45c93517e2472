import type { ComponentProps } from 'react';
import type { Subtask } from '#protocol/task';
import { Badge } from '../ui/Badge.tsx';
import { useMessages } from './messages.ts';
import { getSubtaskLabelKey, getSubtaskStyle } from './status.ts';

export function SubtaskBadge({ subtask, ...rest }: { subtask: Subtask } & ComponentProps<typeof Badge>) {
  const t = useMessages();
  return (
    <Badge {...getSubtaskStyle(subtask)} {...rest}>
      {t(getSubtaskLabelKey(subtask))}
    </Badge>
  );
}
