/** How `tandem run` ends: its exit code, and what it prints. */
import { checkOutcomePhrases } from '#protocol/pull-request';
import type { Task } from '#protocol/task';
import { applyStyle, sanitizeText } from '../output.ts';
import { formatUnreachable } from '../phase-text.ts';

export const exitCodes = { finished: 0, needsPerson: 2, checkNotPassed: 3, timedOut: 4 } as const;

/** A `working` or `limited` Task goes on without a person. An unreachable one may have gone on. */
export const hasStopped = ({ phase, unreachable }: Task): boolean =>
  !unreachable && phase !== 'working' && phase !== 'limited';

/** Covers a dialog that a hook answers, and a blocker that a restarted server clears once it has read the CLI's records. */
const BLOCKED_SETTLE_MS = 2000;

/** After `finish` the planner writes its last message, with one more request. Closing the Task would abort that. */
const LAST_TURN_TIMEOUT_MS = 60_000;

/** How long a Task that has stopped must stay so before `tandem run` ends. */
export function getSettleMs({ phase, slots }: Task): number {
  if (phase === 'blocked') return BLOCKED_SETTLE_MS;
  return phase === 'finished' && slots.planner?.activity === 'working' ? LAST_TURN_TIMEOUT_MS : 0;
}

/** A dialog that opens after `finish`, such as a CLI's offer of a cheaper model, does not change the result. */
export const isFinished = (task: Task): boolean => hasStopped(task) && task.result !== null;

export function getExitCode(task: Task): number {
  if (!hasStopped(task)) return exitCodes.timedOut;
  if (!isFinished(task)) return exitCodes.needsPerson;
  return (task.result?.check ?? 'passed') === 'passed' ? exitCodes.finished : exitCodes.checkNotPassed;
}

/** The result of a finished Task, or why it has none. */
export function formatOutcome(task: Task): string {
  const { result, phase, why, lastMessage } = task;
  if (task.unreachable) return formatUnreachable(task);
  if (!result) {
    const details = [why.reason, why.detail].filter(Boolean).join(' ');
    return sanitizeText([details, phase === 'waiting' ? lastMessage : why.next].filter(Boolean).join('\n\n'));
  }
  const check = result.check ? `The check ${checkOutcomePhrases[result.check]}.` : 'The Project has no check.';
  const title = applyStyle('bold', sanitizeText(result.title));
  return [title, sanitizeText(result.summary.trim()), check].filter(Boolean).join('\n\n');
}

/** How to go on with a Task that `tandem run` leaves unfinished. */
export function formatNextSteps({ id, phase }: Pick<Task, 'id' | 'phase'>): string {
  if (phase === 'closed') return `Task ${id} was closed. \`tandem task reopen ${id}\` brings it back.`;
  const stepsByPhase: Partial<Record<Task['phase'], string>> = {
    waiting: `Reply with \`tandem task say ${id} TEXT\``,
    blocked: `\`tandem task why ${id}\` says what helps, and \`tandem\` opens its terminals`,
  };
  const step = stepsByPhase[phase] ?? `\`tandem task close ${id}\` ends it`;
  return `Task ${id} is still running. ${step}; \`tandem task wait ${id} --for finished\` waits for its result.`;
}
