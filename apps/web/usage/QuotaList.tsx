import type { Quota, QuotaWindow } from '#protocol/usage';
import { formatWindowName } from '#shared/usage';
import { useLanguage } from '../i18n/i18n.ts';
import { useNow } from '../ui/useNow.ts';
import { useMessages } from './messages.ts';

const REFRESH_INTERVAL_MS = 15_000;
const WARNING_PERCENT = 80;

function QuotaRow({ quota, quotaWindow, now }: { quota: Quota; quotaWindow: QuotaWindow; now: number }) {
  const t = useMessages();
  const language = useLanguage();
  const { usedPercent, resetsAt, reportedAt } = quotaWindow;
  const name = `${quota.label}${quota.machine ? `@${quota.machine}` : ''} · ${formatWindowName(quotaWindow, quota.windows, language)}`;

  function formatTime(time: number): string {
    const isToday = new Date(time).toDateString() === new Date(now).toDateString();
    const dateOptions = isToday ? {} : ({ month: 'short', day: 'numeric' } as const);
    return new Date(time).toLocaleString(language, { ...dateOptions, hour: 'numeric', minute: '2-digit' });
  }

  return (
    <li
      data-tone={usedPercent >= 100 ? 'danger' : usedPercent >= WARNING_PERCENT ? 'warning' : 'accent'}
      title={t('quota.reported', { time: formatTime(reportedAt) })}
    >
      <span>{name}</span>
      <span className="muted">
        {t('quota.used', { percent: Math.round(usedPercent) })}
        {resetsAt !== null && ` · ${t('quota.resets', { time: formatTime(resetsAt) })}`}
      </span>
      <div className="quota-bar" aria-hidden>
        <div style={{ width: `${Math.min(usedPercent, 100)}%` }} />
      </div>
    </li>
  );
}

/** A window is removed when it resets, because its usage is then unknown. */
export function QuotaList({ quotas }: { quotas: Quota[] }) {
  const t = useMessages();
  const now = useNow(REFRESH_INTERVAL_MS);
  return (
    <ul className="quota-list" aria-label={t('quota.title')}>
      {quotas.flatMap((quota) =>
        quota.windows
          .filter(({ resetsAt }) => resetsAt === null || resetsAt > now)
          .map((quotaWindow) => (
            <QuotaRow
              key={`${quota.machine} ${quota.agent} ${quotaWindow.name}`}
              quota={quota}
              quotaWindow={quotaWindow}
              now={now}
            />
          )),
      )}
    </ul>
  );
}
