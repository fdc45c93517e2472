import { useState } from 'react';
import { useMessages } from './messages.ts';

/** The size of the collapsed preview: about a paragraph. An instruction can be a hundred pages. */
const PREVIEW_LENGTH = 420;
const PREVIEW_LINE_COUNT = 6;

/** A preview of `text`, with a button to expand it if it is truncated. */
export function LongText({ text }: { text: string }) {
  const t = useMessages();
  const [isExpanded, setExpanded] = useState(false);
  const fullText = text.trim();
  const preview = fullText.slice(0, PREVIEW_LENGTH).split('\n', PREVIEW_LINE_COUNT).join('\n');
  if (preview === fullText) return <p className="prose">{fullText}</p>;

  return (
    <>
      <p className="prose">{isExpanded ? fullText : `${preview}…`}</p>
      <button type="button" className="unfold" aria-expanded={isExpanded} onClick={() => setExpanded(!isExpanded)}>
        {t(isExpanded ? 'showLess' : 'showMore')}
      </button>
    </>
  );
}
