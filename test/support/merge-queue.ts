/** Runs the Git side of subtasks on real repositories and commands, without a server or a database. */
import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { CommandRunner } from '../../apps/server/commands/command-runner.ts';
import { DiffService } from '../../apps/server/diffs/service.ts';
import { getTaskDirectory } from '../../apps/server/storage/directories.ts';
import { createSetupEffects } from '../../apps/server/worktrees/setup.ts';
import { createSubtaskTrees } from '../../apps/server/worktrees/subtask-trees.ts';
import { isolatedGitEnvironment, writeFiles } from './temp-directory.ts';

export function createMergeQueue(tempDirectory: string, repository: string, { check = '', setup = null } = {}) {
  const dataDirectory = join(tempDirectory, 'data');
  const records = new Map<string, object>();
  const parent = { id: 'parent', projectId: 'project', metadata: { cwd: repository }, derived: { state: 'READY' } };
  const project = { path: repository, environment: isolatedGitEnvironment };
  const getRecord = (_task: string, round: string) => records.get(round) ?? { capture: 'none' };
  const dependencies = {
    dataDirectory,
    runtime: {
      waitUntil: async () => {},
      find: () => ({ derived: { setup: 'running' } }),
      emit: (_name: string, error: unknown) => {
        throw error;
      },
    },
    tasks: { listIdsInDirectory: () => [] },
    projects: {
      get: () => ({
        ...project,
        setup,
        check: check ? { command: check, sandboxed: false, timeoutSeconds: 60 } : null,
      }),
      getEnvironment: async () => project.environment,
    },
    taskVariables: { get: async () => ({ TANDEM_PROJECT_DIR: repository }) },
    artifacts: {
      get: getRecord,
      update: (task: string, round: string, changes: object) =>
        records.set(round, { ...getRecord(task, round), ...changes }),
      saveSetup() {},
    },
    commands: new CommandRunner(),
    watchers: { stop() {} },
    notifyFilesChanged() {},
  };
  const trees = createSubtaskTrees(dependencies);
  let childCount = 0;
  mkdirSync(getTaskDirectory(dataDirectory, parent.id), { recursive: true });

  return {
    trees,
    parent,
    records,

    createSubtask: async () => {
      const number = ++childCount;
      const id = `${number}`.padEnd(12, 'f');
      const name = `subtask-${number}`;
      const metadata = await trees.createWorktree(parent, { id, title: name });
      const task = {
        id,
        projectId: parent.projectId,
        metadata: { ...metadata, title: name, parent: { id: parent.id, name } },
        derived: {},
      };
      if (setup) await createSetupEffects(dependencies).runSetup({ task, commitResult: async () => {} });
      const request = { parent, child: task, round: `${name}.round-1`, project, isStopped: () => false };

      return {
        task,
        cwd: metadata.cwd,
        integrate: (overrides = {}) => trees.integrate({ ...request, saveCheckpoint() {}, ...overrides }),
        /** Runs the check as a round does, and writes `editedFiles` meanwhile. */
        runRoundCheck: async (editedFiles = {}) => {
          await trees.beginRoundCheck(task);
          spawnSync(check, { shell: true, cwd: metadata.cwd, env: project.environment });
          writeFiles(metadata.cwd, editedFiles);
          await trees.endRoundCheck(task);
        },
        putMergedTree: () => trees.putMergedTree(parent, task),
        getDiff: () => new DiffService(dependencies).getDiff(task, { part: 'round' }),
      };
    },
  };
}
