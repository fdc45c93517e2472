import {
  Boxes,
  Fingerprint,
  GitFork,
  Repeat,
  Send,
  SquareTerminal,
  Timer,
  UserRound,
  type LucideIcon,
} from 'lucide-react';
import type { ActorId } from '#machines/outputs';
import type { ChartName, System } from '#machines/engine/system';
import { useApiQuery } from '../../api/queries.ts';
import { Mark } from '../../ui/Badge.tsx';
import { useMessages } from '../messages.ts';
import { listActiveStates, listActorIds, getActorLabel, getStateTone } from './actors.ts';
import { getStateName } from './chart.ts';
import { Countdown } from './Countdown.tsx';

/** In the order in which siblings are listed. */
const icons: Record<ChartName, LucideIcon> = {
  task: Boxes,
  conversation: Fingerprint,
  round: Repeat,
  slot: UserRound,
  session: SquareTerminal,
  delivery: Send,
  subtask: GitFork,
};

function listChildActors(system: System, parent: ActorId): ActorId[] {
  // Every Task has these two actors, but without the slot that drives them they never leave their initial state.
  const unused = system.actors['slot:planner']
    ? []
    : system.actors['slot:executor']
      ? ['conversation']
      : ['conversation', 'round'];
  const getParentId = (actorId: ActorId) => {
    const actor = system.actors[actorId];
    if ((actor?.chart === 'session' || actor?.chart === 'delivery') && actor.context.slot)
      return `slot:${actor.context.slot}`;
    return actorId === 'task' ? undefined : 'task';
  };
  const getRank = (actorId: ActorId) => Object.keys(icons).findIndex((chart) => actorId.startsWith(chart));
  const isPlanner = (actorId: ActorId) => Number(actorId === 'slot:planner');

  return listActorIds(system)
    .filter((actorId) => getParentId(actorId) === parent && !unused.includes(actorId))
    .sort(
      (left, right) =>
        getRank(left) - getRank(right) ||
        isPlanner(right) - isPlanner(left) ||
        left.localeCompare(right, 'en', { numeric: true }),
    );
}

interface ActorTreeProps {
  rootId: string;
  /** The Task that the other props describe: the root, or one of its children. */
  shownId: string;
  system: System;
  at?: number;
  selected: ActorId;
  /** The actors that the selected log entry was delivered to. */
  involved: string[];
  onSelect: (taskId: string, actor: ActorId) => void;
}

/** The actors of `taskId`. Unless it is the shown Task, they are in their live state. */
function TaskActors({ tree, taskId }: { tree: ActorTreeProps; taskId: string }) {
  const isShown = taskId === tree.shownId;
  const live = useApiQuery('workspaceTaskInspect', { id: taskId }, { enabled: !isShown, refreshOn: ['task'] });
  const system = isShown ? tree.system : live.data?.system;
  return <ul>{system && <ActorNode tree={tree} taskId={taskId} system={system} actorId="task" />}</ul>;
}

interface ActorNodeProps {
  tree: ActorTreeProps;
  taskId: string;
  system: System;
  actorId: ActorId;
}

function ActorNode({ actorId, ...parentProps }: ActorNodeProps) {
  const t = useMessages();
  const { tree, taskId, system } = parentProps;
  const { at, selected, involved = [] }: Partial<ActorTreeProps> = taskId === tree.shownId ? tree : {};
  const actor = system.actors[actorId];
  if (!actor) return null;

  const [state = ''] = listActiveStates(actor);
  const timer = system.timers.find((each) => each.actor === actorId);
  const children = listChildActors(system, actorId);
  // A child Task is a system of its own, which is loaded while it or its subtask is selected.
  const childId = actor.chart === 'subtask' && actor.context.child ? actor.context.childId : undefined;
  const isExpanded = actorId === selected || childId === tree.shownId;

  return (
    <li>
      <button
        type="button"
        aria-pressed={actorId === selected}
        title={`${t(`kind.${actor.chart}`)} · ${state}`}
        onClick={() => tree.onSelect(taskId, actorId)}
      >
        <Mark tone={getStateTone(state) === 'accent' ? 'neutral' : getStateTone(state)} icon={icons[actor.chart]} />
        <span>{getActorLabel(actorId)}</span>
        {actor.chart === 'delivery' && <span className="inspector-actor-kind muted">{actor.context.kind}</span>}
        {involved.includes(actorId) && (
          <span className="inspector-involved" role="img" aria-label={t('log.involved')} />
        )}
        <span className="inspector-actor-state mono truncate">{getStateName(state)}</span>
        {timer && (
          <span className="inspector-actor-timer mono">
            <Timer />
            <Countdown due={timer.due} at={at} />
          </span>
        )}
      </button>
      {children.length > 0 && (
        <ul>
          {children.map((child) => (
            <ActorNode key={child} actorId={child} {...parentProps} />
          ))}
        </ul>
      )}
      {childId && isExpanded && <TaskActors tree={tree} taskId={childId} />}
    </li>
  );
}

export function ActorTree(tree: ActorTreeProps) {
  const t = useMessages();
  return (
    <nav className="inspector-actors" aria-label={t('actors')}>
      <TaskActors tree={tree} taskId={tree.rootId} />
    </nav>
  );
}
