/** What tells a subtask's work from the rest of its worktree. It is a file in the parent's directory. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { Capture } from './capture.ts';
import { FileChange } from './file-versions.ts';

const Trees = z.record(z.string(), z.string());

const RoundCheck = z.object({
  round: z.string(),
  /** `parent` with the subtask's work when the check began. Set until the paths below are up to date. */
  start: Trees.optional(),
  /** The paths that changed during a check and had no work of the subtask's. `baseline` has their content. */
  output: z.array(z.string()),
  /** The paths of the subtask's work that changed during the check, as a formatter's do. */
  rewrittenWork: z.array(z.string()),
});
export type RoundCheck = z.infer<typeof RoundCheck>;

const SubtaskBase = z.object({
  /** The parent's snapshot that the worktree was last merged with. */
  parent: Trees,
  /** The worktree without the subtask's work: `parent`, and what the setup and the check wrote. */
  baseline: Trees,
  /** The capture that `baseline` was derived from, without the stats of the subtask's files. */
  capture: Capture,
  /** The paths that snapshots omit, and that are not the subtask's work. */
  omitted: z.array(z.string()),
  /** The paths that a merge wrote with a conflict. */
  conflicts: z.array(z.string()),
  /** True from a merge that changed a dependency manifest until the setup has run again. */
  needsSetup: z.boolean(),
  /** The check of the latest round that had one. */
  check: RoundCheck.optional(),
});
export type SubtaskBase = z.infer<typeof SubtaskBase>;

const SubtaskState = SubtaskBase.extend({
  /** Set from the start of a merge into the worktree until `baseline` is derived from the worktree again. */
  merge: z
    .object({
      /** The subtask's round at that time. */
      round: z.string(),
      /** `parent` with the subtask's work. */
      trees: Trees,
      /** Set until every file is written. `previous` applies again if that fails. */
      write: z.object({ changes: z.array(FileChange), previous: SubtaskBase }).optional(),
    })
    .optional(),
});
export type SubtaskState = z.infer<typeof SubtaskState>;

export interface SubtaskPaths {
  /** The object store that a Task and its subtasks share. */
  store: string;
  /** Holds one subtask's state. */
  directory: string;
}

const getStatePath = ({ directory }: SubtaskPaths) => join(directory, 'state.json');

export const readSubtaskState = async (paths: SubtaskPaths): Promise<SubtaskState> =>
  SubtaskState.parse(JSON.parse(await readFile(getStatePath(paths), 'utf8')));

export const saveSubtaskState = (paths: SubtaskPaths, state: SubtaskState): Promise<void> =>
  writeFileAtomic(getStatePath(paths), JSON.stringify(state), { mode: 0o600 });

/** The capture that a diff of the subtask's work starts from. */
export const getBaselineCapture = ({ capture, baseline }: SubtaskBase): Capture => ({
  ...capture,
  tree: baseline[''] ?? capture.tree,
  repositories: capture.repositories.map((repository) => ({
    ...repository,
    tree: baseline[repository.path] ?? repository.tree,
  })),
});
