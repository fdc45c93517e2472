/** Undo and Redo of a round's changes. */
import * as z from 'zod';
import { NormalizedKeyword } from './fields.ts';

const UndoFile = z.object({
  path: z.string(),
  /** Where a renamed file is now. */
  oldPath: z.string().nullable(),
  /** What the action does to the file. */
  status: z.enum(['added', 'modified', 'deleted', 'renamed']),
  /** Whether it has later edits, which stay. */
  keepsEdits: z.boolean(),
});

export const UndoResult = z.object({
  round: z.string(),
  files: z.array(UndoFile),
  /** How many files change. It is more than `files` holds when the list was truncated. */
  total: z.number(),
});
export type UndoResult = z.infer<typeof UndoResult>;

/** The action is refused if `conflicts` or `notKept` has a path. */
export const UndoPreview = UndoResult.extend({
  /** The files whose later edits collide with it, or that are in its way. */
  conflicts: z.array(z.string()),
  /** The files whose content Tandem does not have. */
  notKept: z.array(z.string()),
  token: z.string(),
});
export type UndoPreview = z.infer<typeof UndoPreview>;

const RoundChoice = z.object({ round: NormalizedKeyword.optional() });

export const UndoRequest = RoundChoice.extend({
  /** The `token` of a preview. If it is given, the action is refused when it would now change something else. */
  token: z.string().max(200).optional(),
});
export type UndoRequest = z.infer<typeof UndoRequest>;

export const undoOperations = {
  undoPreview: {
    summary: 'What Undo would change. By default, of the last round.',
    input: RoundChoice,
    output: UndoPreview,
  },
  undoApply: { summary: "Reverse a round's changes in the working tree", input: UndoRequest, output: UndoResult },
  redoPreview: {
    summary: 'What Redo would change. By default, of the latest Undo.',
    input: RoundChoice,
    output: UndoPreview,
  },
  redoApply: { summary: 'Bring back what an Undo took', input: UndoRequest, output: UndoResult },
};
