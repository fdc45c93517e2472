/** `review` with `next`: the verdict and the dispatch share one transaction, and both take effect or neither does. */
import { checkPreconditions, step } from '#machines/engine/step';
import { errorCatalog } from '#machines/error-catalog';
import type { EventOf } from '#machines/events';
import type { DerivedState } from '#machines/selectors/derived-state';
import { AppError } from '#protocol/errors';
import { interpolatePlanner } from '#protocol/planner';
import type { StoredTask } from '../database/task-repository.ts';
import type { Text } from '../database/text-repository.ts';
import type { Change } from '../runtime/apply.ts';
import type { Runtime } from '../runtime/runtime.ts';

interface Request {
  review: { event: EventOf<'review'>; text: Text };
  dispatch: { event: EventOf<'dispatch'>; text: Text };
}

/** True if `id` is the current round, and its executor failed or ended first. */
const isUnfinished = ({ round }: DerivedState, id: string) =>
  round?.id === id && (round.status === 'FAILED' || (round.interrupted && round.status !== 'CANCELLED'));

/** Returns the dispatch's change or, if the verdict is a repeat and a later round exists, the verdict's. */
export async function submitReviewWithNext(
  runtime: Runtime,
  taskId: string,
  { review, dispatch }: Request,
): Promise<Change> {
  let shouldDispatch = false;

  function createReviewEvent({ system, derived }: StoredTask) {
    // Such a round takes no verdict, so a request for changes is its next instruction alone.
    shouldDispatch = review.event.verdict === 'changes-requested' && isUnfinished(derived, review.event.round);
    if (shouldDispatch) return undefined;

    const reviewed = step(system, review.event, Date.now());
    shouldDispatch = !reviewed.ruling?.refusal && derived.round?.id === review.event.round;
    // The dispatch is submitted even if it will be rejected, so that the planner is notified when the Task is ready.
    return shouldDispatch && checkPreconditions(reviewed.system, dispatch.event) ? undefined : review.event;
  }

  const [reviewChange, dispatchChange] = await Promise.all([
    runtime.executeCommand(taskId, { event: createReviewEvent, text: review.text }),
    runtime
      .executeCommand(taskId, { event: () => (shouldDispatch ? dispatch.event : undefined), text: dispatch.text })
      .catch((error: unknown) => {
        if (!(error instanceof AppError)) throw error;
        const detail = `${error.detail ?? interpolatePlanner(errorCatalog[error.code].message, error.planner)} \`next\` was refused, so this call recorded no verdict either. Repeat the whole call later, or give the verdict without \`next\`.`;
        throw new AppError(error.code, detail, error.planner);
      }),
  ]);
  return shouldDispatch ? dispatchChange : reviewChange;
}
