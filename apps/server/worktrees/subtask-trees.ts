/** The worktrees of subtasks: their creation, their merge with the parent's tree, and their removal. */
import { existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { withMutex } from '#shared/node/mutex';
import type { StoredTask, TaskRepository } from '../database/task-repository.ts';
import type { TextRepository } from '../database/text-repository.ts';
import type { WatchService } from '../diffs/watch-service.ts';
import { deleteDirectory, discardWorktree } from '../git/discard-worktree.ts';
import { copyIncludedFiles, hasIncludePatterns } from '../git/included-files.ts';
import { MAX_DIFF_FILES } from '../git/limits.ts';
import { createTemporaryCommit } from '../git/merge-forecast.ts';
import { hashEmptyTree } from '../git/object-store.ts';
import type { Snapshot, Trees } from '../git/snapshot.ts';
import { SubtaskWorktree } from '../git/subtask-worktree.ts';
import { markProcesses, waitForSurvivors } from '../git/survivors.ts';
import { openUserTree, type ProjectContext } from '../git/user-git.ts';
import { toDisplayPath } from '../git/working-tree.ts';
import { addWorktree, resolveWorktreeNames, type WorktreeRequest } from '../git/worktree.ts';
import { getSubtaskPaths, getTaskPaths } from '../storage/task-paths.ts';
import { hasCheckpoint } from './checkpoints.ts';
import {
  integrateSubtask,
  writeMergedTree,
  type IntegrationDependencies,
  type IntegrationRequest,
} from './integration.ts';
import { getProjectContext, withProjectLock } from './project-context.ts';
import { initializeSubmodules } from './submodules.ts';
import { takeParentSnapshot, withParentLock, withSubtaskWorktree } from './subtask-context.ts';

interface Dependencies extends IntegrationDependencies {
  tasks: TaskRepository;
  texts: TextRepository;
  watchers: WatchService;
}

/** A worktree needs a commit, so an unborn branch gets an empty one, which only the subtask's branch refers to. */
async function resolveStartCommit(project: ProjectContext, { capture }: Snapshot): Promise<string> {
  return capture.head ?? createTemporaryCommit(await openUserTree(project), hashEmptyTree(capture.tree), [], 'Start');
}

export function createSubtaskTrees(dependencies: Dependencies) {
  const { dataDirectory, runtime, tasks, projects, commands, captures, texts, watchers } = dependencies;
  const worktreesDirectory = join(dataDirectory, 'worktrees');
  /** By the parent's id: a snapshot that has not begun yet, which the subtasks that start together share. */
  const queuedSnapshots = new Map<string, Promise<Snapshot>>();

  /** Waits until no Git action is writing the parent's files, also one that a crash interrupted. */
  async function snapshotParent(
    project: ProjectContext,
    parent: StoredTask,
    earlierTrees?: Trees,
    onStart?: () => void,
  ) {
    const paths = getTaskPaths(dataDirectory, parent);
    await runtime.waitUntil(parent.id, (task) => !hasCheckpoint(texts, task));
    return withParentLock(paths, () => {
      onStart?.();
      return takeParentSnapshot(project, paths, earlierTrees);
    });
  }

  async function shareSnapshot(project: ProjectContext, parent: StoredTask): Promise<Snapshot> {
    const dequeue = () => void queuedSnapshots.delete(parent.id);
    return queuedSnapshots.getOrInsertComputed(parent.id, () => snapshotParent(project, parent, undefined, dequeue));
  }

  async function deleteWorktree(task: StoredTask, names: { path: string; branch: string }, request: WorktreeRequest) {
    // Without the Project's lock, because deleting a large tree takes seconds.
    await deleteDirectory(names.path);
    await withProjectLock(projects, task, (project) => discardWorktree(project, names, request));
  }

  async function createWorktree(parent: StoredTask, request: Pick<WorktreeRequest, 'id' | 'title'>) {
    const project = markProcesses(await getProjectContext(projects, parent), request.id);
    const paths = getSubtaskPaths(getTaskPaths(dataDirectory, parent).directory, request.id);
    const names = await resolveWorktreeNames(project, worktreesDirectory, request);
    // The names hold only a prefix of the id.
    if (tasks.listIdsInDirectory(names.path).length > 0) throw new Error(`Another Task works in ${names.path}.`);
    if (existsSync(paths.directory)) {
      await waitForSurvivors(request.id);
      await deleteWorktree(parent, names, request);
    }
    await mkdir(paths.directory, { recursive: true, mode: 0o700 });

    try {
      const snapshot = await shareSnapshot(project, parent);
      const base = await resolveStartCommit(project, snapshot);
      const worktree = await addWorktree(project, worktreesDirectory, { ...request, base }, (action) =>
        withProjectLock(projects, parent, action),
      );
      const worktreeWarnings = await initializeSubmodules(project, worktree.path);
      // The parent's copies of included files may be newer than the Project's.
      const source = hasIncludePatterns(parent.metadata.cwd) ? { ...project, path: parent.metadata.cwd } : project;
      await new SubtaskWorktree({ project, root: worktree.path, ...paths }).initialize(snapshot.trees, async () => {
        worktreeWarnings.push(...(await copyIncludedFiles(source, worktree.path)));
      });
      return { cwd: worktree.path, worktree, worktreeWarnings };
    } catch (error) {
      await deleteWorktree(parent, names, request);
      throw error;
    }
  }

  /** Does nothing unless `task` is a subtask. It ignores an error, which the integration then reports. */
  async function tryInWorktree(task: StoredTask, action: (worktree: SubtaskWorktree) => Promise<unknown>) {
    if (!task.metadata.parent) return;
    await getProjectContext(projects, task)
      .then((project) => withSubtaskWorktree(dataDirectory, project, task, action))
      .catch(() => {});
  }

  return {
    /** Returns the metadata of the subtask, which does not exist yet. A repeat discards what an earlier call created. */
    createWorktree: (parent: StoredTask, request: Pick<WorktreeRequest, 'id' | 'title'>) =>
      withMutex(`subtask-worktree:${request.id}`, () => createWorktree(parent, request)),

    /** What the check of a subtask's round writes between these two calls is not the subtask's work. */
    beginRoundCheck: (task: StoredTask) => tryInWorktree(task, (worktree) => worktree.beginRoundCheck()),
    endRoundCheck: (task: StoredTask) => tryInWorktree(task, (worktree) => worktree.readWork()),

    integrate: (request: IntegrationRequest) => integrateSubtask(dependencies, request),

    /** Merges the parent's present tree into the worktree of `child`. Returns the conflicting files. It is idempotent. */
    async putMergedTree(parent: StoredTask, child: StoredTask): Promise<string[]> {
      const project = await getProjectContext(projects, parent);
      if (child.derived.round) await captures.getArtifacts(getTaskPaths(dataDirectory, child), child.derived.round.id);
      return withSubtaskWorktree(dataDirectory, project, child, async (worktree) => {
        const work = await worktree.readWork();
        const { trees } = await snapshotParent(project, parent, work.state.parent);
        const merge = await worktree.mergeWork(work, trees);
        await writeMergedTree(dependencies, child, worktree, { work, merge });
        return merge.conflicts.slice(0, MAX_DIFF_FILES).map(toDisplayPath);
      });
    },

    /** Deletes the worktree and the branch of `child`, whatever they hold. It is idempotent. */
    async removeWorktree(child: StoredTask): Promise<void> {
      const { worktree, title } = child.metadata;
      const { subtask } = getTaskPaths(dataDirectory, child);
      await commands.stop(child.id);
      watchers.stop(child.id);
      if (worktree) await deleteWorktree(child, worktree, { id: child.id, title });
      if (subtask) await rm(subtask.directory, { recursive: true, force: true });
    },
  };
}

export type SubtaskTrees = ReturnType<typeof createSubtaskTrees>;
