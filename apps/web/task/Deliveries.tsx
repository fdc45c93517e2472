import { Inbox } from 'lucide-react';
import { useState } from 'react';
import type { Delivery, Task } from '#protocol/task';
import { useApiQuery, useOperation } from '../api/queries.ts';
import { WithdrawInstruction } from '../exchange/WithdrawInstruction.tsx';
import { useBlockerMessage } from '../i18n/catalog-messages.ts';
import { useCommonMessages } from '../i18n/messages.ts';
import { Badge } from '../ui/Badge.tsx';
import { Button } from '../ui/Button.tsx';
import { showDialog } from '../ui/dialogs.ts';
import { ErrorNotice } from '../ui/Notice.tsx';
import { Popover } from '../ui/Popover.tsx';
import { Time } from '../ui/Time.tsx';
import { useMessages } from './messages.ts';

const operations = { sendNow: 'deliverySendNow', resend: 'deliveryResend', withdraw: 'deliveryWithdraw' } as const;

/** More than the two lines that the style sheet shows. */
const PREVIEW_LENGTH = 300;

const tones = {
  queued: 'accent',
  typing: 'accent',
  submitted: 'success',
  uncertain: 'warning',
  withdrawn: 'neutral',
} as const;

interface DeliveryProps {
  task: Task;
  delivery: Delivery;
}

export function DeliveryButton({ task, delivery, action }: DeliveryProps & { action: keyof typeof operations }) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const operation = useOperation(operations[action]);
  if (!delivery.actions[action].allowed) return null;
  const cancelsRound = action === 'withdraw' && delivery.kind === 'instruction' && delivery.state === 'queued';

  return (
    <Button
      size="small"
      busy={operation.isPending}
      onClick={() =>
        cancelsRound
          ? showDialog(<WithdrawInstruction task={task} delivery={delivery} />)
          : operation.mutate({ id: task.id, delivery: delivery.id })
      }
    >
      {action === 'withdraw' && delivery.state !== 'queued' ? t('dismissDelivery') : tCommon(`action.${action}`)}
    </Button>
  );
}

function Entry({ task, delivery }: DeliveryProps) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const formatBlocker = useBlockerMessage();
  const [textShown, setTextShown] = useState(false);
  const { data, error } = useApiQuery('deliveryText', { id: task.id, delivery: delivery.id });

  return (
    <li className="field">
      <div className="row">
        <Badge tone={tones[delivery.state]}>{tCommon(`deliveryState.${delivery.state}`)}</Badge>
        <span className="grow truncate">
          {t('deliveryTo', {
            kind: tCommon(`deliveryKind.${delivery.kind}`),
            agent: task.slots[delivery.slot]?.label,
            slot: tCommon(`slot.${delivery.slot}`),
          })}
        </span>
        <span className="hint">
          <Time at={delivery.since} />
        </span>
      </div>
      {!textShown && data && <p className="delivery-preview">{data.text.slice(0, PREVIEW_LENGTH)}</p>}
      {delivery.waitsFor && <p className="muted">{formatBlocker(task, delivery.waitsFor).reason}</p>}
      {delivery.uncertainty && <p className="muted">{t(`uncertainty.${delivery.uncertainty}`)}</p>}
      <div className="row">
        <DeliveryButton task={task} delivery={delivery} action="sendNow" />
        <DeliveryButton task={task} delivery={delivery} action="resend" />
        <DeliveryButton task={task} delivery={delivery} action="withdraw" />
        <Button variant="ghost" size="small" aria-expanded={textShown} onClick={() => setTextShown(!textShown)}>
          {t(textShown ? 'hideText' : 'showText')}
        </Button>
      </div>
      {textShown && data && (
        <pre className="excerpt prose" tabIndex={0}>
          {data.text}
        </pre>
      )}
      {textShown && <ErrorNotice error={error} />}
    </li>
  );
}

/** The Task's pending and recent deliveries. */
export function Deliveries({ task }: { task: Task }) {
  const t = useMessages();
  const count = task.deliveries.filter(({ state, waitsFor }) => state === 'queued' || waitsFor !== null).length;
  if (task.deliveries.length === 0) return null;

  return (
    <Popover
      label={t('deliveries')}
      trigger={
        <Button
          variant="ghost"
          size="small"
          icon={Inbox}
          title={t('deliveries')}
          aria-label={count > 0 ? t('deliveriesWaiting', { count }) : t('deliveries')}
        >
          {count > 0 && count}
        </Button>
      }
    >
      <h2>{t('deliveries')}</h2>
      <ul className="task-list">
        {task.deliveries.toReversed().map((delivery) => (
          <Entry key={delivery.id} task={task} delivery={delivery} />
        ))}
      </ul>
    </Popover>
  );
}
