import type { UndoResult } from '#protocol/undo';
import { quotePathIfNeeded } from './patch.ts';

const verbs = { added: 'create', modified: 'modify', deleted: 'delete', renamed: 'rename' };

/** One line for each of the first `maxFiles` files of an Undo or a Redo. */
export function formatUndoFiles({ files, total }: UndoResult, maxFiles = files.length): string {
  const lines = files.slice(0, maxFiles).map(({ status, path, oldPath, keepsEdits }) => {
    const paths = [oldPath ?? [], path].flat().map(quotePathIfNeeded).join(' -> ');
    return `${verbs[status]} ${paths}${keepsEdits ? ' (later edits stay)' : ''}`;
  });
  return [...lines, ...(total > lines.length ? [`and ${total - lines.length} more`] : [])].join('\n');
}
