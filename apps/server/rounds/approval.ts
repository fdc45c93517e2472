/** Builds the events of the user's decision on an instruction that awaits approval. */
import { createText } from '../database/text-repository.ts';
import type { TimelineRepository } from '../database/timeline-repository.ts';
import { createTextSubmission, type Submission } from '../runtime/apply.ts';

/** Ignores the line endings and the outer whitespace that a text area or a shell changes. */
const normalizeText = (text: string) => text.replaceAll('\r\n', '\n').trim();

/** `instruction` counts as an edit only if it differs from the planner's text. */
export function createAcceptSubmission(timeline: TimelineRepository, round: string, instruction?: string): Submission {
  if (instruction === undefined) return { event: { type: 'accept', round } };
  const text = createText(instruction);
  return {
    text,
    event({ id }) {
      const isEdit = normalizeText(timeline.getRound(id, round)?.instruction ?? '') !== normalizeText(instruction);
      return { type: 'accept', round, text: isEdit ? text.id : undefined };
    },
  };
}

export const createRejectSubmission = (round: string, note: string): Submission =>
  createTextSubmission(note, (text) => ({ type: 'reject', round, text, hasNote: note.trim() !== '' }));
