/** The Git actions Undo and Redo. */
import { getSingletonActor } from '#machines/engine/system';
import type { EventOf } from '#machines/events';
import { getPermission } from '#machines/selectors/permissions';
import { AppError } from '#protocol/errors';
import type { UndoPreview, UndoRequest, UndoResult } from '#protocol/undo';
import { formatUndoFiles } from '#shared/diff/undo-text';
import type { StoredTask } from '../database/task-repository.ts';
import { applyChanges, backUpChanges } from '../git/apply-changes.ts';
import type { ChangePlan } from '../git/plan-changes.ts';
import type { CaptureService } from '../rounds/capture-service.ts';
import { describeChanges, MAX_SUMMARY_FILES } from '../rounds/change-summary.ts';
import type { RoundService } from '../rounds/service.ts';
import { UndoStore } from '../rounds/undo-store.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { getTaskPaths } from '../storage/task-paths.ts';
import type { GitActionCall, GitActionRunner } from '../worktrees/git-actions.ts';
import { createPreview, planUndo, requireApplicable, type UndoAction } from './plan.ts';

interface Dependencies {
  dataDirectory: string;
  runtime: Runtime;
  rounds: RoundService;
  captures: CaptureService;
  gitActions: GitActionRunner;
}

type ResolvedRequest = UndoRequest & { round: string };
type Checkpoint = Pick<ChangePlan, 'changes' | 'merged'>;

export function createUndoService({ dataDirectory, runtime, rounds, captures, gitActions }: Dependencies) {
  /** Waits for the Task's pending captures, and calls `action` with its store locked. */
  async function withStore<Result>(task: StoredTask, round: string, action: (store: UndoStore) => Promise<Result>) {
    const paths = getTaskPaths(dataDirectory, task);
    const { capture } = await captures.getArtifacts(paths, round);
    if (capture === 'none') throw new AppError('NOTHING_TO_UNDO', `Tandem captured no change of ${round}.`);
    const store = new UndoStore(paths);
    return store.withLock(() => action(store));
  }

  function registerAction(action: UndoAction) {
    return gitActions.register(action, {
      modifiesFiles: true,
      run({ task, request: { round, token }, checkpoint, saveCheckpoint }: GitActionCall<ResolvedRequest, Checkpoint>) {
        const root = task.metadata.cwd;
        async function preparePlan(store: UndoStore): Promise<Checkpoint> {
          const plan = await planUndo(root, store, round, action);
          requireApplicable(plan, round, action, token);
          const { changes, merged } = plan;
          await backUpChanges(root, store.contents, changes);
          if (action === 'undo') await store.saveRecord(round, 'undo', { changes, unstored: [] });
          saveCheckpoint({ changes, merged });
          return plan;
        }

        return withStore(task, round, async (store) => {
          // After a crash the tree may be partly written, so the saved plan is completed and no new one is made.
          const plan = checkpoint ?? (await preparePlan(store));
          await applyChanges(root, store.contents, plan.changes);
          const result = describeChanges(round, plan);
          return { result, summary: formatUndoFiles(result, MAX_SUMMARY_FILES) };
        });
      },
    });
  }
  const submitters = { undo: registerAction('undo'), redo: registerAction('redo') };

  /** Returns the Task as it is once its current round's end has been captured, and the id of the round to act on. */
  async function resolveRound(id: string, action: UndoAction, rawInput?: string) {
    const initial = runtime.resolve(id);
    if (initial.derived.round) await rounds.getArtifacts(initial, initial.derived.round.id);
    // An empty submission waits for the capture's result to be committed.
    const { task } = await runtime.executeCommand(initial.id, {});

    const { undoneRounds } = getSingletonActor(task.system, 'task').context;
    const { items } = rounds.listChangeSets(task);
    const input = rawInput ?? (action === 'redo' ? undoneRounds.at(-1) : (items.at(-1)?.id ?? ''));
    if (input === undefined) throw new AppError('NOTHING_TO_REDO');

    const name = input.trim().toLowerCase();
    if (!name.startsWith('subtask-')) return { task, round: rounds.resolve(task, input).id };
    // A subtask is integrated once, with the work of all its rounds, so its name alone is enough.
    const subtask = name.replace(/\..*/s, '');
    const round = items.find((item) => item.id.startsWith(`${subtask}.`))?.id;
    if (round === undefined) throw new AppError('NOTHING_TO_UNDO', `${subtask} has not been integrated.`);
    if (name !== subtask && name !== round)
      throw new AppError('NOTHING_TO_UNDO', `The work of ${subtask} was integrated as ${round}.`);
    return { task, round };
  }

  return {
    async previewAction(id: string, action: UndoAction, rawInput?: string): Promise<UndoPreview> {
      const { task, round } = await resolveRound(id, action, rawInput);
      const permission = getPermission(task.system, { type: action, round, text: '' }, task.derived);
      if (!permission.allowed) throw new AppError(permission.code);
      return createPreview(
        round,
        await withStore(task, round, (store) => planUndo(task.metadata.cwd, store, round, action)),
      );
    },

    async applyAction(
      id: string,
      action: UndoAction,
      request: UndoRequest,
      caller?: EventOf<'undo'>['caller'],
    ): Promise<UndoResult> {
      const { task, round } = await resolveRound(id, action, request.round);
      return submitters[action](task, { ...request, round }, { round, ...(caller && { caller }) });
    },
  };
}

export type UndoService = ReturnType<typeof createUndoService>;
