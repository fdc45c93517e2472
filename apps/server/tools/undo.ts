import type { EventOf } from '#machines/events';
import { isAwaitingVerdict } from '#machines/selectors/derived-state';
import type { ToolResult } from '#protocol/agent-call';
import { formatUndoFiles } from '#shared/diff/undo-text';
import type { StoredTask } from '../database/task-repository.ts';
import type { UndoService } from '../undo/service.ts';

/** Fits the smallest page of a tool result. */
const MAX_LISTED_FILES = 50;

export interface UndoDependencies {
  undo: UndoService;
}

/** Runs the `undo` tool. */
export async function getUndoResult(
  { undo }: UndoDependencies,
  { id, derived }: StoredTask,
  round: string,
  caller: EventOf<'undo'>['caller'],
): Promise<ToolResult> {
  const result = await undo.applyAction(id, 'undo', { round }, caller);
  const lines = [
    `${result.round} is undone. The executor is told with its next instruction.`,
    isAwaitingVerdict(derived) && `${derived.round?.id} still awaits your verdict.`,
    formatUndoFiles(result, MAX_LISTED_FILES),
  ];
  return { text: lines.filter(Boolean).join('\n'), data: result };
}
