import { CAPTURE_TIMEOUT_MS } from '#machines/vocabulary';
import { isOpen } from '#machines/selectors/derived-state';
import type { CheckSkipCause } from '#machines/outputs';
import type { CommandRunner } from '../commands/command-runner.ts';
import type { StoredTask } from '../database/task-repository.ts';
import { takeFingerprint } from '../git/fingerprint.ts';
import { definePlugin } from '../http/plugin.ts';
import type { ArtifactRepository } from '../rounds/repository.ts';
import { getCheckContext, type CheckContextDependencies } from './context.ts';

const skipMessages: Record<CheckSkipCause, string> = {
  captureTimedOut: `The check was not started, because the capture of the round's end timed out after ${CAPTURE_TIMEOUT_MS / 1000} s.`,
  taskClosed: 'The check was not started, because the Task was closed first.',
  superseded: 'The check was not started, because the next round began or the pair was restarted first.',
};

interface Dependencies extends CheckContextDependencies {
  artifacts: ArtifactRepository;
  commands: CommandRunner;
  subtaskTrees: Record<'beginRoundCheck' | 'endRoundCheck', (task: StoredTask) => Promise<void>>;
  notifyFilesChanged: (task: string) => void;
}

/** The Project's check command, which runs after the executor's report. */
export function createChecksPlugin(dependencies: Dependencies) {
  const { projects, artifacts, commands, subtaskTrees, notifyFilesChanged } = dependencies;

  /** Does nothing if the Project has no check, or the round already has a run. */
  function recordSkippedCheck(task: StoredTask, round: string, cause: CheckSkipCause): void {
    const { check } = projects.get(task.projectId);
    if (!check || artifacts.get(task.id, round).check) return;
    const { command, sandboxed } = check;
    const result = { outcome: 'notRun', exitCode: null, endedAt: null, output: skipMessages[cause] } as const;
    artifacts.update(task.id, round, { check: { command, sandboxed, startedAt: Date.now(), ...result } });
    notifyFilesChanged(task.id);
  }

  return definePlugin({
    effects: {
      skipCheck: ({ task, effect }) => Promise.resolve(recordSkippedCheck(task, effect.round, effect.cause)),

      async check({ task, effect: { round }, commitResult }) {
        const { check } = projects.get(task.projectId);
        // After a crash, the round may have moved on, or the user may have taken the check away.
        const isAwaited = task.derived.round?.id === round && task.derived.round.isCollectingArtifacts;
        if (!isAwaited) recordSkippedCheck(task, round, isOpen(task.derived) ? 'superseded' : 'taskClosed');
        if (!check || !isAwaited) return commitResult({ type: 'round.checked', round, outcome: 'notRun' });

        const { outcome } = await commands.run({
          ...check,
          task: task.id,
          name: round,
          async getExecutionContext() {
            const [checkedTree, context] = await Promise.all([
              takeFingerprint(task.metadata.cwd).catch(() => null),
              getCheckContext(dependencies, task, check),
              subtaskTrees.beginRoundCheck(task),
            ]);
            artifacts.update(task.id, round, { checkedTree });
            return context;
          },
          saveRun(run) {
            artifacts.update(task.id, round, { check: run });
            notifyFilesChanged(task.id);
          },
        });
        await subtaskTrees.endRoundCheck(task);
        await commitResult({ type: 'round.checked', round, outcome });
      },

      stopCheck: ({ task, effect }) => commands.stop(task.id, effect.round),
    },
  });
}
