import type { ActorId } from '#machines/outputs';
import type { Actor, System } from '#machines/engine/system';
import type { Tone } from '../../ui/Badge.tsx';
import { listLeafStates, shortenActorId } from '#shared/log/summary';

/** An actor's snapshot at one point in time, with its timers. */
export interface InspectedActor {
  actorId: ActorId;
  actor: Actor;
  timers: System['timers'];
  /** The timestamp of the log entry. Undefined for the live state. */
  at?: number;
}

export const listActorIds = (system: System) => Object.keys(system.actors) as ActorId[];

/** `task`, `planner`, `planner#2` for its Session, `d3` for a delivery. */
export const getActorLabel = (actorId: string): string => shortenActorId(actorId).replace(/^\w+:/, '');

export const getEntryTime = (actor: Actor, path: string): number | undefined =>
  (actor.since as Partial<Record<string, number>>)[path];

/** The innermost active states, with that of the main region first. */
export const listActiveStates = (actor: Actor): string[] =>
  listLeafStates(actor.value).toSorted((left, right) => Number(isMainRegion(right)) - Number(isMainRegion(left)));

const isMainRegion = (path: string) => /^(lifecycle|status)\./.test(path);

const tones: [Tone, RegExp][] = [
  ['danger', /\b(failed|down|conflict|roleUncertain)\b/],
  ['warning', /\b(awaitingInput|overdue|partial|dialog|paused|flagged|overrun|unavailable|changesRequested)\b/],
  ['success', /\b(ready|bound|approved|submitted)\b/],
];

export const getStateTone = (path: string): Tone => tones.find(([, names]) => names.test(path))?.[0] ?? 'accent';

/** The actor `requestedId`. If it does not exist in `system`: another session of the same slot, or else the Task. */
export function findInspectedActor(system: System, requestedId: ActorId, at?: number): InspectedActor | undefined {
  const stripGeneration = (actorId: string) => shortenActorId(actorId).replace(/#\d+$/, '');
  const actorIds = listActorIds(system);
  const actorId =
    actorIds.find((each) => each === requestedId) ??
    actorIds.find((each) => stripGeneration(each) === stripGeneration(requestedId)) ??
    'task';
  const actor = system.actors[actorId];
  return actor && { actorId, actor, at, timers: system.timers.filter((timer) => timer.actor === actorId) };
}
