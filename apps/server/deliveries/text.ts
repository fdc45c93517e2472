import type { DeliveryContext } from '#machines/delivery/setup';
import { getSingletonActor } from '#machines/engine/system';
import {
  buildInstructionPrompt,
  buildNoticePrompt,
  buildRolePrompt,
  carriesEvidence,
  type NoticeChannel,
} from '#shared/prompts/prompts';
import { formatSubdirectoryNote } from '#shared/prompts/planner-context';
import { appendWorktreeNote } from '#shared/prompts/subtasks';
import { appendUndoNotes } from '#shared/prompts/undo';
import { appendUserNote } from '#shared/prompts/user-note';
import { buildAnswerPrompt, appendEditNotice } from '#shared/prompts/exchange';
import type { StoredTask } from '../database/task-repository.ts';
import { type TextRepository } from '../database/text-repository.ts';
import type { LoadedProfile } from '../sessions/profile.ts';
import { getSubtaskNoticeText } from './subtask-notice.ts';

function buildDeliveryPrompt(
  task: StoredTask,
  delivery: DeliveryContext,
  profile: LoadedProfile,
  texts: TextRepository,
  channel: NoticeChannel,
): string {
  const { kind, notice, round = '' } = delivery;
  const { language } = profile;
  const access = profile.adapter?.tools ?? 'shell';
  const text = texts.read(task.id, delivery.text) ?? '';

  if (kind === 'role')
    return buildRolePrompt(language, 'executor', access, formatSubdirectoryNote(language, task.metadata.subdirectory));
  if (kind === 'instruction') {
    const prompt = buildInstructionPrompt(language, round, text, access);
    return task.derived.isSubtask ? appendWorktreeNote(language, prompt) : prompt;
  }
  if (kind === 'answer') return buildAnswerPrompt(language, { ...delivery, round, text }, access);
  if (!notice) return text;
  if (notice === 'subtasks')
    return appendUserNote(language, getSubtaskNoticeText(task.derived, delivery, language, channel), text);
  const { check, current, isInstructionEdited } = getSingletonActor(task.system, 'round').context;
  const isFallback = getSingletonActor(task.system, 'task').context.fallbackRound === round;
  const prompt = buildNoticePrompt(language, { notice, round, check, isFallback, channel }, access);
  // The evidence itself has the edited text, so a reference to `changes` would cost a needless request.
  const hasEvidence = channel === 'returned' && carriesEvidence(notice);
  const mentionsEdit = isInstructionEdited && !hasEvidence && delivery.slot === 'planner' && round === current?.id;
  return appendUserNote(language, mentionsEdit ? appendEditNotice(language, prompt) : prompt, text);
}

/** The text that `delivery` writes to the terminal, or that a waiting call returns, before `addBriefing`. */
export function getDeliveryText(
  task: StoredTask,
  delivery: DeliveryContext,
  profile: LoadedProfile,
  texts: TextRepository,
  channel: NoticeChannel = 'typed',
): string {
  const { undoNotes } = getSingletonActor(task.system, 'task').context;
  const notes = undoNotes.filter(({ slot }) => slot === delivery.slot && delivery.kind !== 'role');
  return appendUndoNotes(profile.language, buildDeliveryPrompt(task, delivery, profile, texts, channel), notes);
}
