/** Builds the API representation of a parent's subtasks. */
import { blockerCatalog } from '#machines/blocker-catalog';
import { getSingletonActor } from '#machines/engine/system';
import type { DerivedSubtask } from '#machines/selectors/derived-state';
import { getSubtaskStatus, needsUser } from '#machines/selectors/subtasks';
import type { Subtask } from '#protocol/task';
import type { StoredTask } from '../database/task-repository.ts';
import type { TextRepository } from '../database/text-repository.ts';
import { takeTail } from '../text/byte-limits.ts';
import { interpolate } from '../text/interpolate.ts';

/** It is in every push of the parent. The Timeline has the whole text. */
const MAX_DETAIL_BYTES = 2000;

export const buildSubtaskViews = ({ id, derived, system }: StoredTask, texts: TextRepository): Subtask[] =>
  derived.subtasks.map((subtask) => {
    const { childId, name, title, agent, round, failure } = subtask;
    const detail = texts.read(id, failure?.text);
    return {
      id: childId,
      name,
      title: texts.read(id, title) ?? name,
      status: getSubtaskStatus(subtask),
      executor: agent,
      round,
      needsUser: needsUser(subtask),
      undone: getSingletonActor(system, 'task').context.undoneRounds.includes(round),
      failure: failure && { code: failure.code, detail: detail ? takeTail(detail, MAX_DETAIL_BYTES) : null },
    };
  });

/** The reason of the blocker for which `subtask` needs the user, if it does. */
export function describeChildBlocker(subtask: DerivedSubtask, agentLabel: string): string | undefined {
  const code = needsUser(subtask) && subtask.child?.blocker;
  return code ? interpolate(blockerCatalog[code].reason, { agent: agentLabel, round: subtask.round }) : undefined;
}
