/** The order in which a new server takes over from the previous one. */
import { once } from 'node:events';
import type { FastifyBaseLogger } from 'fastify';
import type { OutboxRepository } from './database/outbox-repository.ts';
import type { Notifier } from './notifications/notifier.ts';
import type { RemoteRegistry } from './remotes/registry.ts';
import { watchDeadlines } from './runtime/deadlines.ts';
import { runEffects, type EffectHandlers } from './runtime/effects.ts';
import type { Runtime } from './runtime/runtime.ts';
import type { Launcher } from './sessions/launcher.ts';
import type { Supervisor } from './sessions/supervisor.ts';
import type { SettingsService } from './settings/service.ts';
import type { DeletionService } from './tasks/deletion.ts';
import type { RecoveryService } from './tasks/recovery.ts';
import { reopenAfterReboot } from './tasks/reopen-on-start.ts';
import type { TaskViews } from './views/task-views.ts';

interface Dependencies {
  runtime: Runtime;
  outbox: OutboxRepository;
  supervisor: Supervisor;
  launcher: Launcher;
  deletion: DeletionService;
  recovery: RecoveryService;
  settings: SettingsService;
  views: TaskViews;
  remotes: RemoteRegistry;
  notifier: Notifier;
  logger: FastifyBaseLogger;
  effectHandlers: EffectHandlers;
  startPlugins: () => Promise<unknown>;
}

export function createStartup(dependencies: Dependencies) {
  const { runtime, outbox, supervisor, launcher, deletion, recovery, settings, views } = dependencies;
  const { remotes, notifier, logger, effectHandlers, startPlugins } = dependencies;
  const logError = (err: unknown) => logger.error({ err });
  let stopDeadlines = () => {};

  /** Deadline timers start last, because reconciliation may end the states that they time. */
  async function recoverAfterRestart(): Promise<void> {
    for (const { id } of runtime.active) void runtime.recordEvent(id, { event: { type: 'server.restarted' } });
    const reconciled = supervisor.reconcile();
    await Promise.all([reconciled, runEffects(runtime, outbox, effectHandlers, reconciled)]);
    stopDeadlines = watchDeadlines(runtime);
    deletion.finishInterrupted().catch(logError);
    // Rewrite the shim: agents that are still running may use one that points to a removed Node or Tandem.
    Promise.try(() => launcher.ensureShimDirectory()).catch(logError);
  }

  return {
    /**
     * Processes what happened while no server ran. On a full disk it resolves once that work is queued, so that
     * terminals are reachable and no command is processed before it.
     */
    async start(): Promise<void> {
      await startPlugins();
      process.on('unhandledRejection', logError).on('uncaughtExceptionMonitor', logError);
      notifier.restorePending([...runtime.active.map((task) => views.get(task)), ...remotes.listOpenTasks()]);
      const recovered = recoverAfterRestart();
      // The lost Sessions of a reboot make one message, and none if their Tasks are reopened.
      notifier
        .suspendDuring(async () => {
          await recovered;
          if (settings.last.reopenOnStart) await reopenAfterReboot({ runtime, recovery, views, logger });
        })
        .catch(logError);
      await Promise.race([recovered, once(runtime, 'stalled').then(() => supervisor.host.connect().catch(logError))]);
    },

    stopDeadlines: () => stopDeadlines(),
  };
}
