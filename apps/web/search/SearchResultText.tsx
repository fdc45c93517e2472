import type { SearchResult } from '#protocol/search';
import { splitSnippet } from '#shared/snippet';
import { useMessages } from './messages.ts';
import './search.css';

/** The Task's title, where the match is, and its snippet. */
export function SearchResultText({ result }: { result: SearchResult }) {
  const t = useMessages();
  const { title, kind, round } = result;
  const source = [round && t('round', { number: round.replace('round-', '') }), t(`kind.${kind}`)].filter(Boolean);

  return (
    <span className="search-result grow">
      <span className="truncate">{title}</span>
      {kind !== 'title' && (
        <span className="search-snippet hint">
          {`${source.join(' · ')}: `}
          {splitSnippet(result).map(({ text, isMatch }, index) => (isMatch ? <mark key={index}>{text}</mark> : text))}
        </span>
      )}
    </span>
  );
}
