import type { Usage } from '#protocol/usage';
import { countTokens, usageFields } from '#shared/usage';
import { useLanguage } from '../i18n/i18n.ts';
import { getFormatters } from '../ui/formatters.ts';
import { useMessages } from './messages.ts';
import './usage.css';

/** "310K tokens", with the exact figures as its tooltip. Renders nothing if `usage` is unknown. */
export function TokenCount({ usage }: { usage: Usage | null | undefined }) {
  const t = useMessages();
  const { number, compactNumber } = getFormatters(useLanguage());
  if (!usage) return null;

  const figures = Object.fromEntries(usageFields.map((field) => [field, number.format(usage[field])]));
  return (
    <span className="token-count" title={t('summary', figures)}>
      {t('tokens', { tokens: compactNumber.format(countTokens(usage)) })}
    </span>
  );
}
