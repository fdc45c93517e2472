/**
 * A precondition is a guarded transition with no target. `step` checks them before it applies an event, and does not
 * apply the event if one is enabled. Where several regions or actors have an enabled precondition, the first decides.
 */
import type { ErrorCode } from '../error-catalog.ts';

/** Only the key `precondition` marks one, so a transition can hold other `meta`. */
export interface PreconditionMeta {
  precondition: { reject: ErrorCode } | 'ignore';
}

export const isPrecondition = ({ meta }: { meta?: Partial<PreconditionMeta> }): boolean =>
  meta?.precondition !== undefined;

export const rejectWhen = <const Guard extends string>(guard: Guard, errorCode: ErrorCode) => ({
  guard,
  meta: { precondition: { reject: errorCode } },
});

/** Ignores an event that requests the current state: it succeeds, and changes nothing. */
export const ignoreWhen = <const Guard extends string>(guard: Guard) => ({
  guard,
  meta: { precondition: 'ignore' as const },
});
