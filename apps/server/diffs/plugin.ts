import { AppError } from '#protocol/errors';
import type { DiffScope } from '#protocol/review';
import { definePlugin } from '../http/plugin.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { resolveRoundOwner } from '../runtime/subtask-rounds.ts';
import type { DiffService } from './service.ts';

interface Dependencies {
  runtime: Runtime;
  diffs: DiffService;
}

/** The diffs of a Task's working tree and of its rounds. */
export function createDiffsPlugin({ runtime, diffs }: Dependencies) {
  /** A subtask's round has its diff in the child Task. */
  function resolveScope(id: string, scope: DiffScope) {
    const { owner, round } = resolveRoundOwner(runtime, runtime.resolve(id), scope.round);
    return [owner, { ...scope, round }] as const;
  }

  return definePlugin({
    routes: {
      diffGet: ({ id, ...scope }) => diffs.getDiff(...resolveScope(id, scope)),
      diffList: ({ id, ...scope }) => diffs.getListing(...resolveScope(id, scope)),
      async diffFile({ id, path, ...scope }) {
        const file = (await diffs.getDiff(...resolveScope(id, scope))).files.find(
          (changedFile) => changedFile.path === path,
        );
        if (!file) throw new AppError('INVALID_INPUT', `${path} is not among the changed files.`);
        return { patch: file.patch };
      },
    },
  });
}
