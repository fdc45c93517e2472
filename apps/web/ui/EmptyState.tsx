import { LoaderCircle, TriangleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { useErrorMessage } from '../i18n/catalog-messages.ts';
import { Button } from './Button.tsx';
import { useMessages } from './messages.ts';

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  text?: ReactNode;
  /** Buttons. */
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, text, children }: EmptyStateProps) {
  return (
    <div className="empty-state">
      <Icon />
      <h2>{title}</h2>
      {text && <p>{text}</p>}
      {children && <div className="row">{children}</div>}
    </div>
  );
}

export function Loading() {
  const t = useMessages();
  return (
    <div className="empty-state loading" role="status" aria-label={t('loading')}>
      <LoaderCircle className="spin" />
    </div>
  );
}

/** The fallback for content that failed to load. */
export function LoadError({ error, onRetry }: { error: unknown; onRetry: () => unknown }) {
  const t = useMessages();
  const formatError = useErrorMessage();
  return (
    <EmptyState icon={TriangleAlert} title={t('notLoaded')} text={formatError(error)}>
      <Button onClick={() => void onRetry()}>{t('retry')}</Button>
    </EmptyState>
  );
}
