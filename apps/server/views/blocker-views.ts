/** The API representation of what a Task and its deliveries wait for. */
import { blockerCatalog } from '#machines/blocker-catalog';
import type { TaskEvent } from '#machines/events';
import type { DerivedDelivery } from '#machines/selectors/derived-state';
import { selectSession } from '#machines/selectors/task-state';
import { getPermission } from '#machines/selectors/permissions';
import { findActor } from '#machines/engine/system';
import type { SlotName } from '#machines/vocabulary';
import { selectDeliveryBlocker, type Blocker } from '#machines/selectors/blockers';
import type { BlockerView, Delivery } from '#protocol/task';
import { PATTERN_TIMEOUT_PREFIX } from '../agents/generic/user-pattern.ts';
import { interpolate } from '../text/interpolate.ts';
import type { StoredTask } from '../database/task-repository.ts';
import { describeChildBlocker } from './subtask-views.ts';
import type { ViewContext } from './context.ts';
import { getAgentNames } from './slot-views.ts';

/** The error message, if the slot's screen is unknown because one of its patterns has timed out. */
function getPatternError({ system }: StoredTask, slot: SlotName | undefined): string | undefined {
  const rule = slot && selectSession(system, slot)?.context.reading?.rule;
  return rule?.startsWith(PATTERN_TIMEOUT_PREFIX) ? `${rule}.` : undefined;
}

/** In the server's time zone, to the minute: `2027-01-09 18:40`. */
const formatResetTime = (at: number) => new Date(at).toLocaleString('sv', { dateStyle: 'short', timeStyle: 'short' });

export function buildBlockerView(context: ViewContext, task: StoredTask, blocker: Blocker): BlockerView {
  const { code, since, until, slot, delivery, detail } = blocker;
  const subtask = task.derived.subtasks.find(({ name }) => name === blocker.subtask);
  const childBlocker = subtask && describeChildBlocker(subtask, context.getAgentLabel(subtask.agent));
  const { reason, next, remedy, needsUser } = blockerCatalog[code];
  const templateValues: Record<string, string | undefined> = {
    planner: context.describePlanner(task)?.label,
    task: task.id,
    slot,
    delivery,
    subtask: subtask?.name,
    child: subtask?.childId,
    agent: slot && getAgentNames(context, task, slot).label,
    round: task.derived.round?.id,
    time: until === undefined ? undefined : formatResetTime(until),
  };

  return {
    code,
    reason: interpolate(reason, templateValues),
    next: interpolate(next, templateValues),
    since,
    until: until ?? null,
    needsUser,
    remedy,
    slot: slot ?? null,
    delivery: delivery ?? null,
    subtask: subtask?.childId ?? null,
    detail: context.texts.read(task.id, detail) ?? childBlocker ?? getPatternError(task, slot) ?? null,
  };
}

export function buildDeliveryView(
  context: ViewContext,
  task: StoredTask,
  { id, slot, kind, state, round }: DerivedDelivery,
): Delivery | [] {
  const { system, derived } = task;
  const actor = findActor(system, `delivery:${id}`);
  if (!actor) return [];
  const blocker = selectDeliveryBlocker(actor, derived);
  const getDeliveryPermission = (type: Extract<TaskEvent['type'], 'sendNow' | 'withdraw' | 'resend'>) =>
    getPermission(system, { type, delivery: id }, derived);

  return {
    id,
    slot,
    kind,
    state,
    since: actor.since[state] ?? actor.since.unsent ?? 0,
    round: round ?? null,
    waitsFor: blocker ? buildBlockerView(context, task, blocker) : null,
    uncertainty: actor.context.uncertainty,
    actions: {
      sendNow: getDeliveryPermission('sendNow'),
      withdraw: getDeliveryPermission('withdraw'),
      resend: getDeliveryPermission('resend'),
    },
  };
}
