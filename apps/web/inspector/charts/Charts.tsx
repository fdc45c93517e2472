/** The Task's actors and their charts, live or at any log entry. */
import { useState } from 'react';
import type { ActorId } from '#machines/outputs';
import type { Inspection, LogEntry } from '#protocol/inspector';
import { listStateChanges } from '#shared/log/summary';
import type { Task } from '#protocol/task';
import { useApiQuery } from '../../api/queries.ts';
import { LoadError, Loading } from '../../ui/EmptyState.tsx';
import { Tabs } from '../../ui/Tabs.tsx';
import { useSize } from '../../ui/useSize.ts';
import { EventLog } from '../log/EventLog.tsx';
import { Scrubber } from '../log/Scrubber.tsx';
import type { Detail, Navigate, InspectorLocation } from '../location.ts';
import { useMessages } from '../messages.ts';
import { findInspectedActor } from './actors.ts';
import { ActorTree } from './ActorTree.tsx';
import type { Transition } from './chart.ts';
import { Context, RuleTable, StateDetails } from './details.tsx';
import { LiveChart } from './LiveChart.tsx';
import './charts.css';

/** From this width on, the actor tree and the details have a column beside the chart. */
const WIDE_LAYOUT_PIXELS = 860;

/** From this width on, the log has a column too, which leaves the chart at least half of the width. */
const LOG_COLUMN_PIXELS = 1300;

/** The actors that processed an entry, with those that changed state first. */
const listInvolvedActors = ({ ruling, reactions }: LogEntry): ActorId[] =>
  [...(ruling ? [ruling] : []), ...reactions.filter((each) => listStateChanges([each]).length > 0), ...reactions].map(
    ({ actor }) => actor,
  );

interface ChartsProps {
  task: Task;
  inspectorLocation: InspectorLocation;
  navigate: Navigate;
}

function ChartsLayout({
  task,
  inspectorLocation,
  navigate,
  inspection,
  hasLogColumn,
}: ChartsProps & { inspection: Inspection; hasLogColumn: boolean }) {
  const t = useMessages();
  const { system, entry, lastMoves } = inspection;
  const target = findInspectedActor(system, inspectorLocation.actor, entry?.at);
  if (!target) return null;
  const shownId = inspectorLocation.childId ?? task.id;

  function showEntry(selected: LogEntry | undefined) {
    const involved = selected ? listInvolvedActors(selected) : [];
    const actor = involved.includes(inspectorLocation.actor)
      ? inspectorLocation.actor
      : (involved[0] ?? inspectorLocation.actor);
    navigate({ sequence: selected?.sequence, actor, rule: undefined });
  }

  const details: Detail[] = hasLogColumn ? ['state', 'context', 'rules'] : ['log', 'state', 'context', 'rules'];
  const detail = details.includes(inspectorLocation.detail) ? inspectorLocation.detail : 'state';
  const isMarked = ({ id, event, guard }: Transition) =>
    entry
      ? entry.ruling?.transition === id
      : event === inspectorLocation.rule?.event && guard === inspectorLocation.rule.guard;
  const log = (
    <EventLog
      key={shownId}
      id={shownId}
      actor={target.actorId}
      selected={inspectorLocation.sequence}
      onSelect={showEntry}
    />
  );

  return (
    <>
      <ActorTree
        rootId={task.id}
        shownId={shownId}
        system={system}
        at={target.at}
        selected={target.actorId}
        involved={entry ? listInvolvedActors(entry) : []}
        onSelect={(taskId, actor) => navigate({ childId: taskId === task.id ? undefined : taskId, actor })}
      />
      <div className="inspector-stage pane">
        <LiveChart
          target={target}
          taken={lastMoves[target.actorId] ?? []}
          selectedState={inspectorLocation.state}
          onSelect={(state) => navigate({ state, ...(state && { detail: 'state' }) })}
        />
        <Scrubber
          inspection={inspection}
          sequence={inspectorLocation.sequence}
          onChange={(sequence) => navigate({ sequence })}
        />
      </div>
      <div className="inspector-details">
        <Tabs
          label={t('details')}
          tabs={details.map((value) => ({ value, label: t(`detail.${value}`) }))}
          value={detail}
          onChange={(selected) => navigate({ detail: selected })}
        >
          {detail === 'log' && log}
          {detail === 'state' && <StateDetails target={target} selectedState={inspectorLocation.state} />}
          {detail === 'context' && <Context target={target} inspection={inspection} />}
          {detail === 'rules' && <RuleTable target={target} isMarked={isMarked} />}
        </Tabs>
      </div>
      {hasLogColumn && <div className="inspector-log-column">{log}</div>}
    </>
  );
}

/** The slider changes faster than the server can replay, so at most one request is pending at a time. */
function useInspection(id: string, requestedSequence: number | undefined) {
  const [request, setRequest] = useState({ id, sequence: requestedSequence });
  const query = useApiQuery('workspaceTaskInspect', request, { refreshOn: ['task'], keepPrevious: true });
  if (request.id !== id || (request.sequence !== requestedSequence && !query.isPlaceholderData))
    setRequest({ id, sequence: requestedSequence });
  return query;
}

export function Charts(props: ChartsProps) {
  const { task, inspectorLocation, navigate } = props;
  const [containerRef, size] = useSize();
  const { data, error, refetch } = useInspection(inspectorLocation.childId ?? task.id, inspectorLocation.sequence);
  const wide = (size?.width ?? 0) >= WIDE_LAYOUT_PIXELS;
  const hasLogColumn = (size?.width ?? 0) >= LOG_COLUMN_PIXELS;
  const retry = () => (inspectorLocation.sequence === undefined ? refetch() : navigate({ sequence: undefined }));

  if (!data) return error ? <LoadError error={error} onRetry={retry} /> : <Loading />;
  return (
    <div
      ref={containerRef}
      className="inspector-charts"
      data-wide={wide || undefined}
      data-log-column={hasLogColumn || undefined}
    >
      {size && <ChartsLayout {...props} inspection={data} hasLogColumn={hasLogColumn} />}
    </div>
  );
}
