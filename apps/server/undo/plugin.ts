import { definePlugin } from '../http/plugin.ts';
import type { UndoService } from './service.ts';

/** Undo and Redo of a round's changes. */
export function createUndoPlugin(undo: UndoService) {
  return definePlugin({
    routes: {
      undoPreview: ({ id, round }) => undo.previewAction(id, 'undo', round),
      undoApply: ({ id, ...request }) => undo.applyAction(id, 'undo', request),
      redoPreview: ({ id, round }) => undo.previewAction(id, 'redo', round),
      redoApply: ({ id, ...request }) => undo.applyAction(id, 'redo', request),
    },
  });
}
