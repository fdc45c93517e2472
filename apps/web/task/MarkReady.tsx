import type { SlotName } from '#machines/vocabulary';
import type { Task } from '#protocol/task';
import { useOperation } from '../api/queries.ts';
import { useCommonMessages } from '../i18n/messages.ts';
import { Button } from '../ui/Button.tsx';

export function MarkReady({ task, slot, variant }: { task: Task; slot: SlotName; variant?: 'primary' | 'secondary' }) {
  const tCommon = useCommonMessages();
  const { mutate, isPending } = useOperation('slotMarkReady');
  if (!task.slots[slot]?.markReady.allowed) return null;

  return (
    <Button variant={variant} size="small" busy={isPending} onClick={() => mutate({ id: task.id, slot })}>
      {tCommon('action.markReady')}
    </Button>
  );
}
