import { blockerCatalog, type BlockerCode } from '#machines/blocker-catalog';
import { errorCatalog, type ErrorCode } from '#machines/error-catalog';
import { AppError } from '#protocol/errors';
import type { BlockerView, Task } from '#protocol/task';
import { useCauseTranslation } from './causes.ts';
import { defineMessages, useLanguage } from './i18n.ts';

export type ErrorMessages = Record<ErrorCode, { message: string; next: string }>;
export type BlockerMessages = Record<BlockerCode, { reason: string; next: string }>;

/** Replaces the catalog's `next` hint where that names a CLI command and the page has an equivalent. */
const pageHintOverrides: Partial<Record<ErrorCode, string>> = {
  TASK_NOT_READY: 'The line under its title says what it waits for.',
  TASK_NOT_FOUND: 'It may have been deleted.',
  SESSION_ORPHANED: 'Look at it from the notice at the top of the page, then end or dismiss it.',
  CONVERSATION_CONFLICT: 'Use "Return to saved conversation", or continue the other one in a new Task.',
  AGENT_NOT_FOUND: 'Install it, or set its command in Settings.',
  AGENT_UNKNOWN: 'Choose another, or add it in Settings.',
  AGENT_OPTION_REFUSED: 'Remove it in Settings.',
  ROUND_NOT_FOUND: 'See its rounds in the side panel.',
  DELIVERY_NOT_FOUND: 'It may have been sent or withdrawn meanwhile.',
  DIFF_UNAVAILABLE: 'Look at the Changes tab instead.',
  COMMENT_NOT_FOUND: 'It may have been sent or dropped meanwhile.',
  BASE_NOT_FOUND: 'Choose another.',
  BASE_REQUIRED: 'Choose a base.',
  NOTHING_TO_PUSH: 'If files were left out, select them.',
  HOOKS_CHANGED: 'Nothing was changed. Read them, then confirm or skip them.',
  IGNORED_FILES_ADDED: 'Nothing was changed. Keep them out of the branch, or confirm them.',
  PROJECT_NOT_FOUND: 'Add its folder again.',
  MACHINE_NOT_FOUND: 'Add it again in Settings.',
};

const useErrorCatalog = defineMessages<ErrorMessages>('refusals', errorCatalog);
const useBlockerCatalog = defineMessages<BlockerMessages>('concerns', blockerCatalog);

/** The catalog wraps commands in Markdown backticks. */
const replaceBackticks = (sentence: string) => sentence.replace(/`([^`]*)`/g, '“$1”');

/** Formats an error as its cause followed by the next step. */
export function useErrorMessage(): (error: unknown) => string {
  const t = useErrorCatalog();
  const translateCause = useCauseTranslation();
  const isEnglish = useLanguage() === 'en';

  return (error) => {
    const { code, detail, planner } = error instanceof AppError ? error : new AppError('INTERNAL', String(error));
    const [message, next] = [
      t(`${code}.message`, {}, planner),
      replaceBackticks((isEnglish && pageHintOverrides[code]) || t(`${code}.next`, {}, planner)),
    ];
    if (isEnglish) return `${detail ?? message} ${next}`;
    const cause = detail && translateCause(detail);
    if (cause) return cause + next;
    // The `detail` of `UNAUTHORIZED` is omitted, since it does not affect the next step.
    return detail && code !== 'UNAUTHORIZED' ? `${message}（${detail}）${next}` : message + next;
  };
}

/** The time of day, with the date unless that is today's. */
function formatResetTime(at: number, language: string): string {
  const date = new Date(at);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(language, { dateStyle: isToday ? undefined : 'medium', timeStyle: 'short' });
}

/** Formats a blocker. `next` omits the sentence that contains a CLI command, since a button replaces it. */
export function useBlockerMessage(): (
  task: Task,
  blocker: BlockerView,
) => { reason: string; next: string; detail: string | null } {
  const t = useBlockerCatalog();
  const language = useLanguage();
  const translateCause = useCauseTranslation();

  return (task, { code, slot, until, detail, subtask: subtaskId }) => {
    const subtask = task.subtasks.find(({ id }) => id === subtaskId)?.name;
    const time = until === null ? undefined : formatResetTime(until, language);
    const values = { agent: task.slots[slot ?? 'planner']?.label, round: task.round?.id, subtask, time };
    return {
      // Any other blocker's `detail` is an agent's own text.
      detail: (detail && /launchFailed$/i.test(code) && translateCause(detail)) || detail,
      reason: t(`${code}.reason`, values, task.planner),
      next: t(`${code}.next`, values, task.planner).replace(/[^.]*`tandem [^`]*`\./, ''),
    };
  };
}
