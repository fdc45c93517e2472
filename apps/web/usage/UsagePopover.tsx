import { Gauge } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Task } from '#protocol/task';
import type { UsageBySlot } from '#protocol/usage';
import { sumUsage } from '#shared/usage';
import { useApiQuery } from '../api/queries.ts';
import { useCommonMessages } from '../i18n/messages.ts';
import { USAGE_ROUTE } from '../shell/routes.ts';
import { Button } from '../ui/Button.tsx';
import { Popover } from '../ui/Popover.tsx';
import { useMessages } from './messages.ts';
import { QuotaList } from './QuotaList.tsx';
import { TokenCount } from './TokenCount.tsx';
import { UsageTable } from './UsageTable.tsx';

const agentSlots = ['planner', 'executor'] as const;

/** A token count that opens the figures of each slot. Renders nothing until a slot has reported usage. */
function UsagePopover({ title, usage, children }: { title: string; usage: UsageBySlot; children?: ReactNode }) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const rows = agentSlots.map((slot) => ({ key: slot, name: tCommon(`party.${slot}`), usage: usage[slot] }));
  const total = sumUsage(rows.map((row) => row.usage));
  if (!total) return null;

  return (
    <Popover
      label={title}
      trigger={
        <Button variant="ghost" size="small" icon={Gauge}>
          <TokenCount usage={total} />
        </Button>
      }
    >
      <div>
        <h2>{title}</h2>
        <p className="muted">{t('explanation')}</p>
      </div>
      <UsageTable heading={t('agent')} rows={rows} total={total} />
      {children}
    </Popover>
  );
}

function TaskQuotas({ task }: { task: Task }) {
  const { data } = useApiQuery('quotaList', {});
  const quotas = data?.quotas.filter(
    ({ agent, machine = null }) =>
      machine === task.machine && agentSlots.some((slot) => task.slots[slot]?.agent === agent),
  );
  return quotas?.length ? <QuotaList quotas={quotas} /> : null;
}

export function TaskUsage({ task }: { task: Task }) {
  const t = useMessages();
  return (
    task.usage && (
      <UsagePopover title={t('ofTask')} usage={task.usage}>
        <TaskQuotas task={task} />
        <Link href={USAGE_ROUTE} className="usage-link">
          {t('showAll')}
        </Link>
      </UsagePopover>
    )
  );
}

export function RoundUsage({ usage }: { usage: UsageBySlot | undefined }) {
  const t = useMessages();
  return usage && <UsagePopover title={t('ofRound')} usage={usage} />;
}
