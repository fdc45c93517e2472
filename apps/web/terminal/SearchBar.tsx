import type { ISearchResultChangeEvent, SearchAddon } from '@xterm/addon-search';
import type { Terminal } from '@xterm/xterm';
import { ChevronDown, ChevronUp, X } from 'lucide-react';
import { type KeyboardEvent, useEffect, useRef, useState } from 'react';
import { IconButton } from '../ui/Button.tsx';
import { showFailure } from '../ui/toasts.ts';
import { getKeyCommand } from './keys.ts';
import { useMessages } from './messages.ts';
import { searchDecorations, type ThemeName } from './themes.ts';

interface SearchBarProps {
  terminal: Terminal;
  theme: ThemeName;
  /** Incremented on each search request, which refocuses the field. */
  requests: number;
  onClose: () => void;
}

export function SearchBar({ terminal, theme, requests, onClose }: SearchBarProps) {
  const t = useMessages();
  const field = useRef<HTMLInputElement>(null);
  const [addon, setAddon] = useState<SearchAddon>();
  const [query, setQuery] = useState(() => terminal.getSelection().split('\n')[0] ?? '');
  const [results, setResults] = useState<ISearchResultChangeEvent>();
  const decorations = searchDecorations[theme];

  useEffect(() => {
    const loading = import('@xterm/addon-search').then(({ SearchAddon }) => {
      const loaded = new SearchAddon();
      terminal.loadAddon(loaded);
      loaded.onDidChangeResults(setResults);
      setAddon(loaded);
      return loaded;
    }, showFailure);
    return () => void loading.then((loaded) => loaded?.dispose());
  }, [terminal]);

  useEffect(() => {
    field.current?.focus();
    field.current?.select();
  }, [requests]);

  // Searches backwards, since recent output is the likeliest target.
  useEffect(() => void addon?.findPrevious(query, { decorations, incremental: true }), [addon, query, decorations]);

  const findPrevious = () => addon?.findPrevious(query, { decorations });
  const findNext = () => addon?.findNext(query, { decorations });

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    if (event.key === 'Escape') onClose();
    else if (getKeyCommand(event) === 'search') field.current?.select();
    else if (event.key === 'Enter' && event.target === field.current) (event.shiftKey ? findNext : findPrevious)();
    else return;
    event.preventDefault();
  }

  function formatMatchCount({ resultIndex, resultCount: total }: ISearchResultChangeEvent) {
    if (total === 0) return t('noMatch');
    return resultIndex < 0 ? t('manyMatches', { total }) : t('matches', { index: resultIndex + 1, total });
  }

  return (
    <div className="terminal-search" role="search" aria-label={t('find')} onKeyDown={onKeyDown}>
      <input
        ref={field}
        className="input"
        aria-label={t('find')}
        placeholder={t('find')}
        spellCheck={false}
        value={query}
        onChange={(event) => setQuery(event.target.value)}
      />
      <output className="muted">{query && results && formatMatchCount(results)}</output>
      <IconButton repeatable icon={ChevronUp} label={t('previous')} onClick={findPrevious} />
      <IconButton repeatable icon={ChevronDown} label={t('next')} onClick={findNext} />
      <IconButton icon={X} label={t('closeSearch')} onClick={onClose} />
    </div>
  );
}
