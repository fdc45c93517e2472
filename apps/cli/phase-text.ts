/** Formats a Task's phase as human-readable text. */
import type { Task } from '#protocol/task';
import { applyStyle, formatElapsedTime, sanitizeText } from './output.ts';

const phaseColors = {
  working: 'cyan',
  blocked: 'yellow',
  limited: 'yellow',
  waiting: 'cyan',
  finished: 'green',
  closed: 'dim',
} as const;

/** Empty unless the Task's machine is unreachable. */
export const formatUnreachable = ({ machine, unreachable }: Task): string =>
  unreachable
    ? `${machine} is unreachable, and the Task goes on there. The last contact was ${formatElapsedTime(unreachable.lastContactAt)} ago.`
    : '';

export const formatPhase = ({ phase, result, unreachable }: Task): string =>
  unreachable
    ? applyStyle('dim', `${phase} ${formatElapsedTime(unreachable.lastContactAt)} ago`)
    : applyStyle(
        phase === 'finished' && (result?.check ?? 'passed') !== 'passed' ? 'yellow' : phaseColors[phase],
        phase,
      );

export function formatPhaseWithDetail(task: Task): string {
  const { work, result } = task;
  const detail = work
    ? `${sanitizeText(work.description)} (for ${formatElapsedTime(work.since)})`
    : result?.check && `check ${result.check}`;
  return [formatPhase(task), detail].filter(Boolean).join(' · ');
}

/** The result of a finished Task, or the planner's last message if it is the user's turn. Otherwise empty. */
export function formatOutcome({ phase, result, lastMessage, stoppedAt }: Task): string {
  if (result) return `${applyStyle('bold', sanitizeText(result.title))}\n${sanitizeText(result.summary)}`.trimEnd();
  return phase === 'waiting' && stoppedAt !== null ? sanitizeText(lastMessage ?? '') : '';
}
