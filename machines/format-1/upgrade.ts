/** Gives the actors of storage format 1 the context fields and parallel regions that were added since. */
import type { StateValue, StateValueMap } from 'xstate';
import { createActorRecord, getInitialTransition } from '../engine/snapshot.ts';
import { charts, isInState, type Actor, type ActorOf, type System } from '../engine/system.ts';
import { format1Fields, isAddedRegion } from './shape.ts';

const filterKeys = (object: object, predicate: (key: string) => boolean) =>
  Object.fromEntries(Object.entries(object).filter(([key]) => predicate(key)));

/** The capture region starts in the state that holds whatever capture the round may have, so that it is released. */
function getCaptureState(round: ActorOf<'round'>) {
  const { current, interrupted } = round.context;
  if (current === null || interrupted || !isInState(round, 'status.open')) return undefined;
  return {
    value: { capture: isInState(round, 'status.open.withExecutor') ? 'open' : 'awaitingVerdict' },
    context: { captured: { round: current.id, executor: current.executor } },
  };
}

function upgradeActor(actor: Actor): Actor {
  const { chart } = actor;
  const storedContext = filterKeys(actor.context, (field) => format1Fields[chart].includes(field));
  const initial = getInitialTransition(charts[chart], storedContext, 0).actor;
  const capture = actor.chart === 'round' ? getCaptureState(actor) : undefined;

  const addedRegions = filterKeys(initial.value as StateValueMap, (key) => isAddedRegion(chart, key));
  const value: StateValue =
    typeof actor.value === 'string' ? actor.value : { ...actor.value, ...addedRegions, ...capture?.value };
  const context = { ...initial.context, ...storedContext, ...capture?.context };
  const since = filterKeys(actor.since, (path) => !isAddedRegion(chart, path.replace(/\..*/, '')));
  return createActorRecord(chart, { value, context }, Math.min(...Object.values(actor.since)), { ...actor, since });
}

/** Added fields and regions get their initial values, also where `system` has them already. */
export function upgradeFormat1System({ actors, timers }: System): System {
  const entries = Object.entries(actors).map(([actorId, actor]) => [actorId, actor && upgradeActor(actor)] as const);
  return { actors: Object.fromEntries(entries), timers };
}
