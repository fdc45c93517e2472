/** Every transition of every chart, read from the machine definitions. */
import { getStateNodes } from 'xstate/graph';
import { getTransitionId } from '#machines/engine/configuration';
import { charts } from '#machines/engine/system';

const allTransitions = Object.values(charts).flatMap((chart) =>
  [chart.root, ...getStateNodes(chart)].flatMap((state) =>
    [...state.transitions.values()].flat().map((definition) => ({
      id: getTransitionId(definition),
      chart: chart.id,
      event: definition.eventType,
      guard: definition.guard,
      isPrecondition: definition.meta?.precondition !== undefined,
    })),
  ),
);

/** True for a state that only a parent or a child enters. `test/model/subtasks` explores those. */
export const isTreeState = (id) =>
  /^(subtask|task\.(delegation|subtaskNotice|parentDirectives|parentUpdates))\b/.test(id);

const isTreeTransition = ({ id, event, guard }) =>
  isTreeState(id) || ['subtask.instructed', 'integrate'].includes(event) || guard === 'isSubtaskStartAtRoundLimit';

export const treeTransitions = allTransitions.filter(isTreeTransition);

/** The transitions that a Task without a parent or subtasks can take. */
export const transitions = allTransitions.filter((transition) => !isTreeTransition(transition));

/** Returns the charts with one precondition's guard forced to false for that precondition's event type. */
export function disablePrecondition({ chart, event: type, guard }) {
  const originalGuard = charts[chart].implementations.guards[guard];
  const guards = { [guard]: (args) => args.event.type !== type && originalGuard(args) };
  return { ...charts, [chart]: charts[chart].provide({ guards }) };
}
