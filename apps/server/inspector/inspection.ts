import { isDeepStrictEqual } from 'node:util';
import { selectDerivedState } from '#machines/selectors/task-state';
import { getPermissionToChange } from '#machines/selectors/permissions';
import { getSingletonActor, type System } from '#machines/engine/system';
import type { Inspection } from '#protocol/inspector';
import { listStateChanges } from '#shared/log/summary';
import type { LogReader } from './log-reader.ts';

/**
 * Returns each actor's last state-changing transitions up to `maxSequence`. The latest timestamp in the actor's `since`
 * identifies the log entry that contains them.
 */
function getLastTransitions(system: System, logReader: LogReader, maxSequence: number): Inspection['lastMoves'] {
  const transitionsByActor = Object.entries(system.actors).map(([actorId, actor]) => {
    const enteredAt = Math.max(...Object.values<number | undefined>(actor?.since ?? {}).map((at) => at ?? 0));
    const records = logReader
      .listEntriesAt(enteredAt)
      .filter(({ sequence }) => sequence <= maxSequence)
      .map((entry) =>
        entry.reactions.filter((record) => record.actor === actorId && listStateChanges([record]).length > 0),
      )
      .findLast(({ length }) => length > 0);
    return [actorId, records?.flatMap(({ transitions }) => transitions) ?? []] as const;
  });
  return Object.fromEntries(transitionsByActor);
}

/** Evaluates the charts' preconditions for each tool call that an agent could make from its current Session. */
function listToolPermissions(system: System): Inspection['tools'] {
  if (getSingletonActor(system, 'task').context.mode === 'custom') return [];
  const derived = selectDerivedState(system);
  const createCallFields = (slot: 'planner' | 'executor') => {
    const { session, generation } = derived.slots[slot];
    return {
      caller: { slot, session, generation, thread: derived.conversation.id ?? undefined },
      round: derived.round?.id ?? '',
      text: '',
    };
  };

  const calls = [
    { type: 'dispatch', ...createCallFields('planner'), roundLimit: Infinity },
    { type: 'review', ...createCallFields('planner'), verdict: 'approved' },
    { type: 'cancel', ...createCallFields('planner') },
    { type: 'finish', ...createCallFields('planner'), round: derived.round?.id, hasCheck: false },
    { type: 'report', ...createCallFields('executor'), status: 'done', queued: false },
    { type: 'ask', ...createCallFields('executor'), queued: false, isRepeat: false },
    { type: 'answer', ...createCallFields('planner') },
  ] as const;
  // A subtask has no planner of its own.
  const ownCalls = calls.filter(({ caller }) => derived.slots[caller.slot].state !== null);
  return ownCalls.map((call) => ({
    slot: call.caller.slot,
    tool: call.type,
    permission: getPermissionToChange(system, call, derived),
  }));
}

function getChangedFields(before: System, after: System): Inspection['changed'] {
  const getContexts = ({ actors }: System) =>
    new Map(
      Object.entries(actors).map(([actorId, actor]) => [
        actorId,
        new Map(Object.entries<unknown>({ ...actor?.context })),
      ]),
    );
  const previousContexts = getContexts(before);

  const changes = [...getContexts(after)].map(([actorId, context]) => {
    const names = [...context.keys()].filter(
      (name) => !isDeepStrictEqual(context.get(name), previousContexts.get(actorId)?.get(name)),
    );
    return [actorId, names] as const;
  });
  return Object.fromEntries(changes);
}

export function inspectSystem(currentSystem: System, logReader: LogReader, sequence: number | undefined): Inspection {
  const { firstSequence: first, lastSequence: last } = logReader;
  const { entry, before, system } =
    sequence === undefined
      ? { entry: null, before: currentSystem, system: currentSystem }
      : logReader.getStateAt(sequence);
  const lastMoves = getLastTransitions(system, logReader, sequence ?? last);
  return {
    system,
    entry,
    changed: getChangedFields(before, system),
    first,
    last,
    lastMoves,
    tools: listToolPermissions(system),
  };
}
