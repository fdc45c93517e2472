import { execFile, type ExecFileException } from 'node:child_process';
import { promisify } from 'node:util';
import untildify from 'untildify';
import { AppError } from '#protocol/errors';
import type { Settings } from '#protocol/settings';
import type { Task } from '#protocol/task';
import type { FastifyBaseLogger } from 'fastify';
import { definePlugin } from '../http/plugin.ts';
import type { ProjectService } from '../projects/service.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { SettingsService } from '../settings/service.ts';
import type { TaskViews } from '../views/task-views.ts';
import { formatMessage, toQuote, type Message } from './message.ts';
import { Notifier } from './notifier.ts';
import { PendingFile } from './pending-file.ts';
import type { Presence } from './presence.ts';

/** `notifyCommand` only forwards a message, so a longer run is treated as a hang. */
const NOTIFY_TIMEOUT_MS = 30_000;

interface Dependencies {
  dataDirectory: string;
  runtime: Runtime;
  settings: SettingsService;
  projects: ProjectService;
  views: TaskViews;
  logger: FastifyBaseLogger;
  presence: Presence;
  getUrl: () => string;
}

function describeFailure({ code, signal, killed }: ExecFileException): string {
  const cause = typeof code === 'number' ? `exit code ${code}` : (code ?? signal);
  return `notifyCommand failed (${killed ? `timed out after ${NOTIFY_TIMEOUT_MS / 1000} s` : cause}).`;
}

/** Runs the user's `notifyCommand` for each batch of notifications. */
export function createNotifications(dependencies: Dependencies) {
  const { dataDirectory, runtime, settings, projects, views, logger, presence, getUrl } = dependencies;

  /** `tasks` are those that `message` is about, the most urgent first. Does nothing without a `notifyCommand`. */
  async function runNotifyCommand({ notifyCommand, origins }: Settings, { title, text }: Message, tasks: Task[]) {
    if (!notifyCommand) return;
    const [task] = tasks;
    // A phone cannot open the loopback address.
    const origin = origins[0] ?? getUrl();
    // A Task of another machine has no Project here.
    const project = projects.list().find(({ id }) => id === task?.projectId);
    const execution = promisify(execFile)(untildify(notifyCommand.command), [...notifyCommand.args, title, text], {
      env: {
        ...(await projects.getEnvironment(project?.id)),
        TANDEM_TASK: task?.id ?? '',
        TANDEM_TASK_URL: task && tasks.length === 1 ? `${origin}/tasks/${task.id}` : `${origin}/`,
        TANDEM_PHASE: task?.phase ?? 'waiting',
      },
      timeout: NOTIFY_TIMEOUT_MS,
      killSignal: 'SIGKILL',
    });
    execution.child.stdin?.end();
    await execution;
  }

  const notifier = new Notifier(presence, new PendingFile(dataDirectory), async (entries) => {
    const tasks = entries.map(({ task }) => task);
    await runNotifyCommand(settings.readOrLast(), formatMessage(entries), tasks).catch((error: ExecFileException) =>
      logger.warn(describeFailure(error)),
    );
  });

  const plugin = definePlugin({
    routes: {
      async notificationTest() {
        const currentSettings = settings.read();
        if (!currentSettings.notifyCommand) throw new AppError('NOTIFY_FAILED', 'No notifyCommand is set.');
        const message = { title: 'Tandem: test', text: 'Notifications work.' };
        await runNotifyCommand(currentSettings, message, []).catch((error: ExecFileException) => {
          throw new AppError('NOTIFY_FAILED', `${describeFailure(error)} ${toQuote(error.stderr?.toString())}`.trim());
        });
        return {};
      },
    },
    start: () =>
      runtime.on('change', ({ before, task, deleted }) => {
        if (before.position === 0 || deleted || !settings.last.notifyCommand) return;
        notifier.handleChange(views.get(before), views.get(task));
      }),
  });
  return { notifier, plugin };
}
