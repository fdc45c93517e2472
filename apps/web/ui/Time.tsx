import { useLanguage } from '../i18n/i18n.ts';
import { getFormatters } from './formatters.ts';
import { useMessages } from './messages.ts';
import { useNow } from './useNow.ts';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** "5 min. ago", with the date and time as its tooltip. */
export function Time({ at }: { at: number }) {
  const t = useMessages();
  const { dateTime, relativeTime } = getFormatters(useLanguage());
  const age = useNow(MINUTE / 4) - at;
  const date = new Date(at);
  const [unit, length] =
    age < HOUR ? (['minute', MINUTE] as const) : age < DAY ? (['hour', HOUR] as const) : (['day', DAY] as const);

  return (
    <time dateTime={date.toISOString()} title={dateTime.format(date)}>
      {age < MINUTE ? t('justNow') : relativeTime.format(-Math.floor(age / length), unit)}
    </time>
  );
}

/** The time that has passed since `since`, such as "12m" or "1h 5m". */
export function Duration({ since }: { since: number }) {
  const formatters = getFormatters(useLanguage());
  const age = Math.max(useNow(1000) - since, 0);
  const duration =
    age < MINUTE
      ? { seconds: Math.floor(age / 1000) }
      : { hours: Math.floor(age / HOUR), minutes: Math.floor((age % HOUR) / MINUTE) };

  return <span title={formatters.dateTime.format(since)}>{formatters.duration.format(duration)}</span>;
}
