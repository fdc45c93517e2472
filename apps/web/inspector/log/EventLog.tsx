/** The Task's event log, newest first, with the result of each event. */
import { ArrowUpToLine, ListFilter } from 'lucide-react';
import { memo, useId, useState, type KeyboardEvent } from 'react';
import type { LogEntry, LogQuery } from '#protocol/inspector';
import { listStateChanges, describeEventDetails } from '#shared/log/summary';
import { usePages } from '../../api/queries.ts';
import { Button } from '../../ui/Button.tsx';
import { EmptyState, LoadError, Loading } from '../../ui/EmptyState.tsx';
import { Checkbox } from '../../ui/Field.tsx';
import { ShowMore } from '../../ui/ShowMore.tsx';
import { getActorLabel, getStateTone } from '../charts/actors.ts';
import { getStateName } from '../charts/chart.ts';
import { formatTimeOfDay } from '../durations.ts';
import { useMessages } from '../messages.ts';
import './log.css';

const filters = ['all', 'refusals', 'restarts', 'user', 'agents', 'screens', 'deadlines'] satisfies LogQuery['show'][];

/** The entries above a selected one that is far from the newest. They fit in the first page with it. */
const NEWER_ENTRY_COUNT = 10;

const Entry = memo(function Entry({ entry: { at, event, ruling, reactions } }: { entry: LogEntry }) {
  const t = useMessages();
  return (
    <>
      <p className="row">
        <span className="grow">
          <strong>{event.type}</strong> {describeEventDetails(event)}
        </span>
        <time className="muted" dateTime={new Date(at).toISOString()} title={new Date(at).toLocaleString()}>
          {formatTimeOfDay(at)}
        </time>
      </p>
      {ruling && (
        <p className="toned">
          {ruling.refusal ? t('log.refused', { code: ruling.refusal }) : t('rules.repeat')} [{ruling.guard}]
        </p>
      )}
      {listStateChanges(reactions).map(({ actor, from, to }, index) => (
        <p key={index} className="inspector-change muted">
          <span>{getActorLabel(actor)} </span>
          <span>
            {from && getStateName(from)} →&nbsp;
            <span className="toned" data-tone={getStateTone(to)}>
              {getStateName(to)}
            </span>
          </span>
        </p>
      ))}
    </>
  );
});

const getEntryTone = ({ event, ruling }: LogEntry) =>
  ruling ? (ruling.refusal ? 'danger' : 'neutral') : event.type === 'server.restarted' ? 'warning' : undefined;

const scrollRowIntoView = (row: HTMLElement | null) => row?.scrollIntoView({ block: 'nearest' });

interface LogProps {
  id: string;
  actor: string;
  selected?: number;
  onSelect: (entry: LogEntry | undefined) => void;
}

export function EventLog({ id, actor, selected, onSelect }: LogProps) {
  const t = useMessages();
  const listId = useId();
  const [show, setShow] = useState<LogQuery['show']>('all');
  const [onlyActor, setOnlyActor] = useState(false);
  const [before, setBefore] = useState<number>();
  const pages = usePages(
    'workspaceTaskLog',
    { id, show, before, actor: onlyActor ? actor : undefined },
    { refreshOn: ['task'], keepPrevious: true },
  );
  const { items } = pages;

  // The list restarts near a selection outside the loaded range, since the pages in between can number thousands.
  if (selected === undefined) {
    if (before !== undefined) setBefore(undefined);
  } else if (!pages.isPlaceholderData) {
    const isOlder = pages.hasNextPage && selected < (items.at(-1)?.sequence ?? 0);
    const start = selected + NEWER_ENTRY_COUNT + 1;
    if ((isOlder || selected + 1 >= (before ?? Infinity)) && before !== start) setBefore(start);
  }

  function onKeyDown(event: KeyboardEvent) {
    const older = items.find(({ sequence }) => sequence < (selected ?? Infinity));
    const newer = items.findLast(({ sequence }) => sequence > (selected ?? Infinity));
    if (!['ArrowDown', 'ArrowUp', 'Escape'].includes(event.key)) return;
    event.preventDefault();

    if (event.key !== 'ArrowDown') onSelect(event.key === 'ArrowUp' ? newer : undefined);
    else if (older) onSelect(older);
    else if (pages.hasNextPage) void pages.fetchNextPage();
  }

  function renderBody() {
    if (!pages.data) return pages.error ? <LoadError error={pages.error} onRetry={pages.refetch} /> : <Loading />;
    if (items.length === 0) return <EmptyState icon={ListFilter} title={t('log.none')} />;
    const isListed = items.some(({ sequence }) => sequence === selected);

    return (
      <ul
        className="inspector-log mono"
        role="listbox"
        tabIndex={0}
        aria-label={t('detail.log')}
        aria-activedescendant={isListed ? `${listId}-${selected}` : undefined}
        onKeyDown={onKeyDown}
      >
        {items.map((entry) => {
          const isSelected = entry.sequence === selected;
          return (
            <li
              key={entry.sequence}
              ref={isSelected ? scrollRowIntoView : undefined}
              id={`${listId}-${entry.sequence}`}
              role="option"
              aria-selected={isSelected}
              data-tone={getEntryTone(entry)}
              onClick={() => onSelect(isSelected ? undefined : entry)}
            >
              <Entry entry={entry} />
            </li>
          );
        })}
      </ul>
    );
  }

  return (
    <div className="pane">
      <div className="bar inspector-filters">
        <select
          className="input"
          aria-label={t('log.show')}
          value={show}
          onChange={({ target }) => setShow(filters[target.selectedIndex] ?? 'all')}
        >
          {filters.map((filter) => (
            <option key={filter} value={filter}>
              {t(`filter.${filter}`)}
            </option>
          ))}
        </select>
        <Checkbox
          label={t('log.onlyActor', { actor: getActorLabel(actor) })}
          checked={onlyActor}
          onChange={setOnlyActor}
        />
      </div>
      <div className="pane-body">
        {before !== undefined && (
          <Button variant="ghost" size="small" icon={ArrowUpToLine} onClick={() => onSelect(undefined)}>
            {t('log.newest')}
          </Button>
        )}
        {renderBody()}
        <ShowMore pages={pages} />
      </div>
    </div>
  );
}
