import { MAX_INCLUDED_BYTES, MAX_INCLUDED_FILES } from '#protocol/limits';
import type { Task } from '#protocol/task';
import type { WorktreeWarning } from '#protocol/worktree';
import { sanitizeText } from './output.ts';

const descriptions: Record<WorktreeWarning['code'], string> = {
  submodulesFailed: 'Submodules were not initialized. To retry, run `git submodule update --init --recursive` there',
  includeFailed: 'Files that .worktreeinclude names were not copied',
  includeTooLarge: `Not copied, beyond the limit of ${MAX_INCLUDED_FILES} files and ${MAX_INCLUDED_BYTES / 2 ** 20} MiB`,
  includeNotAFile: 'Not copied, because they are not regular files inside the Project',
  includeNotIgnored: "Not copied, because the worktree's base does not ignore them",
};

export const formatWorktreeWarnings = ({ worktreeWarnings }: Task): string =>
  sanitizeText(worktreeWarnings.map(({ code, detail }) => `${descriptions[code]}: ${detail}`).join('\n'));
