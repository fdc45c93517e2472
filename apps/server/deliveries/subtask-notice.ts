/** The text of a notice about subtasks. */
import type { DeliveryContext } from '#machines/delivery/setup';
import type { DerivedState, DerivedSubtask } from '#machines/selectors/derived-state';
import { hasSubtaskEnded, listOpenSubtasks } from '#machines/selectors/subtasks';
import type { Language } from '#machines/vocabulary';
import { describeCheck, type NoticeChannel } from '#shared/prompts/prompts';
import { buildSubtaskNotice } from '#shared/prompts/subtasks';

/** The subtasks whose outcome `delivery` carries. Those that need a decision are first. */
export const listReportedSubtasks = ({ subtasks }: DerivedState, { outcomeIds }: DeliveryContext): DerivedSubtask[] =>
  subtasks
    .filter(({ outcome }) => outcome && outcomeIds?.includes(outcome.id))
    .toSorted((a, b) => Number(hasSubtaskEnded(a)) - Number(hasSubtaskEnded(b)));

export function getSubtaskNoticeText(
  derived: DerivedState,
  delivery: DeliveryContext,
  language: Language,
  channel: NoticeChannel,
): string {
  const reported = listReportedSubtasks(derived, delivery);
  const others = listOpenSubtasks(derived).filter((subtask) => !reported.includes(subtask));
  const {
    awaiting = [],
    queued = [],
    busy = [],
  } = Object.groupBy(others, ({ state, outcome }) => (outcome ? 'awaiting' : state === 'queued' ? 'queued' : 'busy'));

  const outcomes = reported.flatMap(({ round, outcome, child }) => {
    const check = outcome?.kind === 'done' && child?.check ? describeCheck(language, child.check) : undefined;
    return outcome ? { round, kind: outcome.kind, check } : [];
  });
  const awaitingRounds = awaiting.map(({ round }) => round);
  const notice = { outcomes, awaitingRounds, busyCount: busy.length, queuedCount: queued.length };
  return buildSubtaskNotice(language, notice, channel, delivery.round);
}
