import type { Delivery, Task } from '#protocol/task';
import { api } from '../api/client.ts';
import { FormDialog } from '../ui/FormDialog.tsx';
import { useMessages } from './messages.ts';

export function WithdrawInstruction({ task, delivery }: { task: Task; delivery: Delivery }) {
  const t = useMessages();
  return (
    <FormDialog
      danger
      title={t('withdrawTitle', { round: delivery.round ?? undefined })}
      description={t('withdrawText', {}, task.planner)}
      action={t('withdraw')}
      submit={() => api('deliveryWithdraw', { id: task.id, delivery: delivery.id })}
    />
  );
}
