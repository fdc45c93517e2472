import { useMessages } from './messages.ts';

export function IndexingNote({ remainingCount }: { remainingCount: number }) {
  const t = useMessages();
  return remainingCount > 0 && <p className="indexing-note hint">{t('indexing', { remainingCount })}</p>;
}
