import type { Task } from '#protocol/task';
import { Badge } from '../ui/Badge.tsx';
import { getTaskStyle } from '../ui/statusStyles.ts';
import { useAttention } from './attention.ts';
import { useMessages } from './messages.ts';

const tones = { needsUser: 'warning', waiting: 'accent', APPROVED: 'success', FAILED: 'danger' } as const;

export function AttentionMark({ task }: { task: Task }) {
  const t = useMessages();
  const attention = useAttention(task);
  if (!attention) return null;
  const tone = attention === 'finished' ? getTaskStyle(task).tone : tones[attention];
  return <Badge tone={tone}>{t(`mark.${attention}`)}</Badge>;
}
