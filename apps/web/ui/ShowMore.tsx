import { Button } from './Button.tsx';
import { useMessages } from './messages.ts';

interface Pages {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage: () => Promise<unknown>;
}

/** The button that fetches the next page of a list. */
export function ShowMore({ pages }: { pages: Pages }) {
  const t = useMessages();
  if (!pages.hasNextPage) return null;
  return (
    <Button
      className="show-more"
      variant="ghost"
      size="small"
      busy={pages.isFetchingNextPage}
      onClick={() => void pages.fetchNextPage()}
    >
      {t('showMore')}
    </Button>
  );
}
