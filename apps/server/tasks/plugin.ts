import { isOpen } from '#machines/selectors/derived-state';
import { AppError } from '#protocol/errors';
import type { StoredTask, TaskRepository } from '../database/task-repository.ts';
import type { TimelineRepository } from '../database/timeline-repository.ts';
import { definePlugin } from '../http/plugin.ts';
import type { ProjectService } from '../projects/service.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { createEventSubmitters } from '../views/event-submitters.ts';
import type { TaskViews } from '../views/task-views.ts';
import type { CloseService } from './closing.ts';
import type { CreationService } from './creation.ts';
import { createDefaultActionHandlers } from './default-action-handlers.ts';
import type { DeletionService } from './deletion.ts';
import { saveImage } from './images.ts';
import { toLoggableUuid } from './preflight.ts';
import type { RecoveryService } from './recovery.ts';

interface Dependencies {
  dataDirectory: string;
  runtime: Runtime;
  tasks: TaskRepository;
  timeline: TimelineRepository;
  projects: ProjectService;
  creation: CreationService;
  recovery: RecoveryService;
  closing: CloseService;
  deletion: DeletionService;
  views: TaskViews;
}

/** A Task's lifecycle, and the user's actions on it. */
export function createTasksPlugin({
  dataDirectory,
  runtime,
  tasks,
  timeline,
  projects,
  creation,
  recovery,
  closing,
  deletion,
  views,
}: Dependencies) {
  const { submitEvent, submitEventWithText } = createEventSubmitters(runtime, views);
  const toTaskView = async (taskPromise: Promise<StoredTask>) => views.get(await taskPromise);

  return definePlugin({
    routes: {
      workspaceTaskIdList: () => ({ tasks: tasks.listIds().map((taskId) => ({ taskId })) }),
      workspaceTaskList(query) {
        const { items, next } = tasks.getPage(query);
        return {
          items: items.flatMap(({ id }) => runtime.find(id) ?? []).map((storedTask) => views.get(storedTask)),
          next,
        };
      },
      workspaceTaskGet: ({ id }) => views.get(runtime.resolve(id)),
      workspaceTaskTimeline: ({ id, ...page }) => timeline.getPage(runtime.resolve(id).id, page),

      // An action that does more than submit its event overrides its default handler.
      ...createDefaultActionHandlers(submitEvent),
      workspaceTaskCreate: (request) => toTaskView(creation.create(request)),
      workspaceTaskClose: ({ id }) => toTaskView(closing.close(runtime.resolve(id).id, 'close')),
      workspaceTaskArchive: ({ id }) => toTaskView(closing.close(runtime.resolve(id).id, 'archive')),
      workspaceTaskResume: ({ id, conversation, executor }) =>
        toTaskView(recovery.reopenWithExecutor(runtime.resolve(id).id, conversation, executor)),
      workspaceTaskContinue: ({ id }) => toTaskView(recovery.continueStartup(runtime.resolve(id).id)),
      workspaceTaskRestart: ({ id, executor }) => toTaskView(recovery.restart(runtime.resolve(id).id, executor)),
      workspaceTaskRestartEnded: ({ id }) => toTaskView(recovery.restartEnded(runtime.resolve(id).id)),
      workspaceTaskReturn: ({ id }) => toTaskView(recovery.returnToSaved(runtime.resolve(id).id)),
      workspaceTaskHandOver: ({ id }) => toTaskView(recovery.handOver(runtime.resolve(id).id)),
      workspaceTaskReplaceExecutor: ({ id, agent }) =>
        toTaskView(recovery.replaceExecutor(runtime.resolve(id).id, agent)),
      workspaceTaskDelete: ({ id }) => toTaskView(deletion.delete(runtime.resolve(id).id)),

      projectCloseAll: async ({ id }) => ({
        tasks: (await closing.closeAll(projects.get(id).id)).map((task) => views.get(task)),
      }),

      async workspaceTaskResumeAll() {
        const recoverableTasks = runtime.active.filter(
          (storedTask) => isOpen(storedTask.derived) && !storedTask.derived.isSubtask && views.get(storedTask).recovery,
        );
        const results = await Promise.all(
          recoverableTasks.map(({ id }) =>
            toTaskView(recovery.reopen(id)).catch((error: unknown) => {
              if (error instanceof AppError) return { id, code: error.code, message: error.message };
              throw error;
            }),
          ),
        );
        return {
          tasks: results.filter((result) => 'state' in result),
          refused: results.filter((result) => 'code' in result),
        };
      },

      workspaceTaskRename: ({ id, title }) =>
        submitEventWithText(id, title, (text) => ({ type: 'rename', text }), { title }),
      workspaceTaskSay: ({ id, text: message }) => submitEventWithText(id, message, (text) => ({ type: 'say', text })),
      workspaceTaskConfirmConversation: ({ id, conversation, sessionId: session, generation }) =>
        submitEvent(id, { type: 'attest', conversation: toLoggableUuid(conversation), session, generation }),
      workspaceTaskSaveImage: async ({ id, ...image }) => ({
        path: await saveImage(dataDirectory, runtime.resolve(id).id, image),
      }),
    },
    effects: {
      selectFallback: async ({ task, effect: { session }, commitResult }) =>
        commitResult({ type: 'fallback.selected', session, agent: await recovery.findFallbackExecutor(task) }),
    },
  });
}
