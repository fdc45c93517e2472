/** The detail tabs of an actor: state descriptions, context and preconditions. */
import { ShieldCheck } from 'lucide-react';
import { charts } from 'virtual:charts';
import type { Inspection } from '#protocol/inspector';
import { shortenActorId } from '#shared/log/summary';
import { Badge } from '../../ui/Badge.tsx';
import { EmptyState } from '../../ui/EmptyState.tsx';
import { formatTimeOfDay } from '../durations.ts';
import { useMessages } from '../messages.ts';
import { listActiveStates, getEntryTime, getActorLabel, getStateTone, type InspectedActor } from './actors.ts';
import { isWithin, getStateName, listPreconditions, type Transition } from './chart.ts';
import { useDescription } from './descriptions.ts';

function OutgoingTransitions({ transitions }: { transitions: Transition[] }) {
  return (
    <ul className="inspector-exits mono">
      {transitions.map(({ id, trigger, target, actions }) => (
        <li key={id}>
          {trigger.join(' ')}
          {target !== undefined && <strong> → {target}</strong>}
          {actions.length > 0 && <span className="muted"> / {actions.join(', ')}</span>}
        </li>
      ))}
    </ul>
  );
}

function StateDetail({ target: { actor }, path }: { target: InspectedActor; path: string }) {
  const t = useMessages();
  const getDescription = useDescription(actor.chart);
  const { states, transitions } = charts[actor.chart];
  const since = getEntryTime(actor, path);
  const entry = states.find((state) => state.path === path)?.entry ?? [];

  // An event that a state does not handle bubbles up to its ancestors, innermost first.
  const levels = states
    .filter((state) => state.path === path || isWithin(path, state.path))
    .map((state) => ({
      source: state.path,
      exits: transitions.filter(({ source, rule }) => source === state.path && !rule),
    }))
    .filter(({ exits }) => exits.length > 0)
    .reverse();

  return (
    <section className="inspector-part">
      <h3 className="row">
        <code className="grow">
          <span className="muted">{path.slice(0, -getStateName(path).length)}</span>
          <wbr />
          {getStateName(path)}
        </code>
        {since !== undefined && (
          <Badge tone={getStateTone(path)}>{t('state.since', { time: formatTimeOfDay(since).slice(0, 8) })}</Badge>
        )}
      </h3>
      <p>{getDescription(path)}</p>
      {entry.length > 0 && (
        <p className="hint">
          {t('state.onEntry')} <code>{entry.join(', ')}</code>
        </p>
      )}
      {levels.map(({ source, exits }) => (
        <div key={source}>
          <p className="hint">
            {source === path ? t('state.exits') : t('state.exitsOf', { state: source || actor.chart })}
          </p>
          <OutgoingTransitions transitions={exits} />
        </div>
      ))}
    </section>
  );
}

export function StateDetails({ target, selectedState }: { target: InspectedActor; selectedState?: string }) {
  const isOwnNomination = charts[target.actor.chart].states.some(({ path }) => path === selectedState);
  return (
    <div className="inspector-page">
      {(selectedState && isOwnNomination ? [selectedState] : listActiveStates(target.actor)).map((path) => (
        <StateDetail key={path} target={target} path={path} />
      ))}
    </div>
  );
}

function Fields({ title, fields, changed = [] }: { title: string; fields: object; changed?: string[] }) {
  return (
    <section className="inspector-part">
      <h3>{title}</h3>
      <dl className="inspector-fields mono">
        {Object.entries<unknown>({ ...fields }).map(([name, value]) => {
          const text =
            typeof value === 'string' ? shortenActorId(value) : JSON.stringify(value, null, 1).replace(/\n */g, ' ');
          return (
            <div key={name}>
              <dt className="muted">{name}</dt>
              <dd>{changed.includes(name) ? <mark>{text}</mark> : text}</dd>
            </div>
          );
        })}
      </dl>
    </section>
  );
}

export function Context({
  target: { actorId, actor },
  inspection: { entry, changed },
}: {
  target: InspectedActor;
  inspection: Inspection;
}) {
  const t = useMessages();
  return (
    <div className="inspector-page">
      <Fields
        title={t('contextOf', { actor: getActorLabel(actorId) })}
        fields={actor.context}
        changed={changed[actorId]}
      />
      {entry && <Fields title={t('log.event', { sequence: entry.sequence })} fields={entry.event} />}
    </div>
  );
}

const scrollRowIntoView = (row: HTMLElement | null) => row?.scrollIntoView({ block: 'center' });

/** `isMarked` selects the preconditions to highlight. */
export function RuleTable({ target, isMarked }: { target: InspectedActor; isMarked: (rule: Transition) => boolean }) {
  const t = useMessages();
  const groups = listPreconditions(charts[target.actor.chart]);
  const firstMarked = groups.flatMap(({ rules }) => rules).find(isMarked);
  if (groups.length === 0) return <EmptyState icon={ShieldCheck} title={t('rules.none')} text={t('rules.noneText')} />;

  return (
    <table className="inspector-rules">
      <caption className="hint">{t('rules.caption')}</caption>
      {groups.map(({ event, state, rules }) => (
        <tbody key={`${event} ${state}`} className="mono">
          <tr>
            <th colSpan={2} scope="rowgroup">
              {event} {state && <span className="muted">{t('rules.inState', { state })}</span>}
            </th>
          </tr>
          {rules.map((rule) => (
            <tr key={rule.id} ref={rule === firstMarked ? scrollRowIntoView : undefined} aria-current={isMarked(rule)}>
              <td>[{rule.guard}]</td>
              <td className="muted">{rule.rule === 'repeat' ? t('rules.repeat') : rule.rule}</td>
            </tr>
          ))}
        </tbody>
      ))}
    </table>
  );
}
