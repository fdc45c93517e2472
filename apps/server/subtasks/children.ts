/** The effects that create a subtask's child Task, and that prepare and remove its worktree. */
import { createSystem } from '#machines/engine/step';
import { findActor } from '#machines/engine/system';
import type { DerivedSubtask } from '#machines/selectors/derived-state';
import { PREFLIGHT_OK } from '#machines/selectors/permissions';
import { selectAgentName } from '#machines/selectors/task-state';
import { AppError } from '#protocol/errors';
import { withMutex } from '#shared/node/mutex';
import { appendMergeNote } from '#shared/prompts/subtasks';
import { createUnsavedTask, type StoredTask, type TaskMetadata } from '../database/task-repository.ts';
import { createText, type TextRepository } from '../database/text-repository.ts';
import { getErrorCause } from '../errors/cause.ts';
import type { ProjectService } from '../projects/service.ts';
import type { EffectCall, EffectHandlers } from '../runtime/effects.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { requireSubtask } from '../runtime/subtask-rounds.ts';
import type { SettingsService } from '../settings/service.ts';
import type { SubtaskTrees } from '../worktrees/subtask-trees.ts';

export interface ChildDependencies {
  runtime: Runtime;
  texts: TextRepository;
  projects: ProjectService;
  settings: SettingsService;
  subtaskTrees: SubtaskTrees;
}

type SubtaskEffectCall = Pick<EffectCall<'createSubtask' | 'prepareSubtask'>, 'task' | 'effect' | 'commitResult'>;

export function createChildService(dependencies: ChildDependencies) {
  const { runtime, texts, projects, settings, subtaskTrees } = dependencies;

  /** The mutex is held until the result is committed, so a repeated effect sees that it is no longer needed. */
  const runEffect = (
    { task: { id }, effect: { subtask: name }, commitResult }: SubtaskEffectCall,
    action: (parent: StoredTask, subtask: DerivedSubtask) => Promise<void>,
  ) =>
    withMutex(`subtask:${id}:${name}`, async () => {
      try {
        const parent = runtime.get(id);
        await action(parent, requireSubtask(parent, name));
      } catch (error) {
        const text = createText(getErrorCause(error));
        const code = error instanceof AppError ? error.code : 'INTERNAL';
        await commitResult({ type: 'subtask.failed', subtask: name, code, text: text.id }, text);
      }
    });

  async function createChild(parent: StoredTask, { name, childId: id, title: titleId, agent }: DerivedSubtask) {
    const title = texts.read(parent.id, titleId) ?? name;
    const { subdirectory, models } = parent.metadata;
    const metadata: TaskMetadata = {
      ...(await subtaskTrees.createWorktree(parent, { id, title })),
      title,
      createdAt: Date.now(),
      custom: null,
      parent: { id: parent.id, name },
      subdirectory,
      models: models?.executor && { executor: models.executor },
    };
    const parentLink = { id: parent.id, name, planner: selectAgentName(parent.system, 'planner') };
    const system = createSystem({ id, mode: 'subtask', agents: [agent], parent: parentLink }, metadata.createdAt);
    const worktree = projects.get(parent.projectId).setup === null ? undefined : 'needsSetup';
    await runtime.executeCommand(createUnsavedTask(id, parent.projectId, metadata, system), {
      event: { type: 'create', preflightResult: PREFLIGHT_OK, worktree },
    });
  }

  /** Removes the worktree and the branch of `child`, if it still has them. */
  async function removeWorktree(child: StoredTask): Promise<void> {
    if (!child.metadata.worktree) return;
    await subtaskTrees.removeWorktree(child);
    await runtime.recordEvent(child.id, { event: { type: 'worktree.removed' }, metadata: { worktree: null } });
  }

  const effects = {
    createSubtask: (call) =>
      runEffect(call, async (parent, subtask) => {
        if (subtask.link !== 'creating') return;
        // A crash can come between the child's creation and this effect's result.
        if (!runtime.find(subtask.childId)) await createChild(parent, subtask);
        await call.commitResult({ type: 'subtask.created', subtask: subtask.name });
      }),

    prepareSubtask: (call) =>
      runEffect(call, async (parent, { name, childId, state }) => {
        if (state !== 'preparing') return;
        const conflictingFiles = await subtaskTrees.putMergedTree(parent, runtime.get(childId));
        const instruction = texts.read(parent.id, findActor(parent.system, `subtask:${name}`)?.context.instruction);
        const text = createText(appendMergeNote(settings.readOrLast().language, instruction ?? '', conflictingFiles));
        await call.commitResult({ type: 'subtask.prepared', subtask: name, text: text.id }, text);
      }),

    async removeSubtaskWorktree({ task, effect: { subtask }, commitResult }) {
      const child = runtime.find(requireSubtask(task, subtask).childId);
      if (child) await removeWorktree(child);
      await commitResult({ type: 'subtask.removed', subtask });
    },
  } satisfies Partial<EffectHandlers>;

  return { effects, removeWorktree };
}

export type ChildService = ReturnType<typeof createChildService>;
