/** Runs each Git action of a Task as the effect of the chart state `gitAction.running`. */
import { getPermission } from '#machines/selectors/permissions';
import type { GitActionEvent } from '#machines/events';
import type { GitAction, TextId } from '#machines/vocabulary';
import { AppError } from '#protocol/errors';
import { withMutex } from '#shared/node/mutex';
import type { StoredTask, TaskMetadata } from '../database/task-repository.ts';
import { createText, type TextRepository } from '../database/text-repository.ts';
import { getErrorCause } from '../errors/cause.ts';
import { withDirectoryLock } from '../git/directory-lock.ts';
import { markProcesses, waitForSurvivors } from '../git/survivors.ts';
import type { Journal, ProjectContext } from '../git/user-git.ts';
import type { ProjectService } from '../projects/service.ts';
import { createTextSubmission } from '../runtime/apply.ts';
import type { EffectCall } from '../runtime/effects.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { followRenames } from './branch-renames.ts';
import { getCheckpointId } from './checkpoints.ts';
import { getProjectContext } from './project-context.ts';

export interface GitActionCall<Request, Checkpoint> extends Journal<Checkpoint> {
  task: StoredTask;
  project: ProjectContext;
  request: Request;
}

export interface GitActionOutcome<Result> {
  /** The response to the request. */
  result: Result;
  /** The text of the Timeline entry. */
  summary?: string;
  /** Whether `summary` is also sent to the planner. */
  isForPlanner?: boolean;
  /** Whether it brought commits of the base into the working tree, which outdates the check. */
  isUpdated?: boolean;
  /** Whether the Project's check has passed on the working tree that it leaves. */
  isChecked?: boolean;
  /** Committed in the same transaction as the entry. */
  metadata?: Partial<TaskMetadata>;
}

/** `Request` and `Checkpoint` are stored as JSON. */
export interface GitActionHandler<Request, Result, Checkpoint> {
  /** True if it writes files in the Task's directory, which another Task's open round would count as its own work. */
  modifiesFiles: boolean;
  /**
   * Called with the lock of the Task's directory held, and again after a crash. A thrown error fails the action, and
   * must leave nothing changed.
   */
  run(call: GitActionCall<Request, Checkpoint>): Promise<GitActionOutcome<Result>>;
}

interface Dependencies {
  runtime: Runtime;
  texts: TextRepository;
  projects: ProjectService;
  notifyFilesChanged: (task: string) => void;
}

type EventFields<Action extends GitActionEvent['type']> = Omit<
  Extract<GitActionEvent, { type: Action }>,
  'type' | 'text'
>;

export class GitActionRunner {
  readonly #dependencies: Dependencies;
  readonly #handlers = new Map<GitAction, GitActionHandler<unknown, unknown, unknown>>();
  /** By the id of the request's text: the requests of this server process that wait for their result. */
  readonly #waiters = new Map<TextId, PromiseWithResolvers<unknown>>();

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  /** For an action that a chart starts by itself. */
  setHandler<Request, Result, Checkpoint>(
    action: GitAction,
    handler: GitActionHandler<Request, Result, Checkpoint>,
  ): void {
    this.#handlers.set(action, handler as GitActionHandler<unknown, unknown, unknown>);
  }

  /**
   * Sets the handler of `action`. Returns a function that submits the event `action` with `fields`, and resolves with
   * the result once that is committed. A Task's requests run in order, each after the previous one has ended.
   */
  register<Action extends GitActionEvent['type'], Request, Result, Checkpoint>(
    action: Action,
    handler: GitActionHandler<Request, Result, Checkpoint>,
  ) {
    this.setHandler(action, handler);

    const submitRequest = async (task: StoredTask, request: Request, fields?: EventFields<Action>): Promise<Result> => {
      // An action that an earlier server began holds no mutex.
      await this.#dependencies.runtime.waitUntil(task.id, ({ derived }) => !derived.gitAction);
      const waiter = Promise.withResolvers<unknown>();
      const submission = createTextSubmission(JSON.stringify(request), (text) => {
        this.#waiters.set(text, waiter);
        return { type: action, text, ...fields } as GitActionEvent;
      });
      try {
        await this.#dependencies.runtime.executeCommand(task.id, submission);
        return (await waiter.promise) as Result;
      } finally {
        this.#waiters.delete(submission.text?.id ?? '');
      }
    };
    return (...args: Parameters<typeof submitRequest>) =>
      withMutex(`git-requests:${args[0].id}`, () => submitRequest(...args));
  }

  /** Throws unless every other Task in `directory` permits an action there. The caller holds the directory's lock. */
  requireIdleDirectory(task: StoredTask, directory: string, modifiesFiles: boolean): void {
    for (const { id, metadata, system, derived } of this.#dependencies.runtime.active) {
      if (id === task.id || metadata.cwd !== directory) continue;
      const event = modifiesFiles ? ({ type: 'receiveMerge' } as const) : ({ type: 'commit', text: '' } as const);
      const permission = getPermission(system, event, derived);
      // The other Task's Git action waits for the lock.
      if (permission.allowed || permission.code === 'GIT_ACTION_RUNNING') continue;
      const detail = `The Task "${metadata.title}" has ${derived.round?.id} open in ${directory}.`;
      throw new AppError(permission.code, permission.code === 'SETUP_RUNNING' ? undefined : detail);
    }
  }

  /** The mutex is held until the result is committed, so a repeated effect finds that the action has ended. */
  runEffect(call: EffectCall<'runGitAction'>): Promise<void> {
    const {
      task: { id },
      effect: { action, request },
      resumed,
      commitResult,
    } = call;
    const { runtime, texts, notifyFilesChanged } = this.#dependencies;
    return withMutex(`git-action:${request}`, async () => {
      if (runtime.find(id)?.derived.gitAction?.request !== request) return;
      const waiter = this.#waiters.get(request);
      try {
        const { result, summary, metadata, ...flags } = await this.#runHandler(
          runtime.get(id),
          action,
          request,
          resumed,
        );
        const text = summary === undefined ? undefined : createText(summary);
        await commitResult({ type: 'git.succeeded', request, text: text?.id, ...flags }, text, metadata);
        waiter?.resolve(result);
      } catch (error) {
        const code = error instanceof AppError ? error.code : 'INTERNAL';
        const text = error instanceof AppError && !error.detail ? undefined : createText(getErrorCause(error));
        await commitResult({ type: 'git.failed', request, code, text: text?.id }, text);
        waiter?.reject(error);
      }
      texts.delete(id, request);
      texts.delete(id, getCheckpointId(request));
      notifyFilesChanged(id);
    });
  }

  async #runHandler(
    task: StoredTask,
    action: GitAction,
    requestId: TextId,
    isResumed: boolean,
  ): Promise<GitActionOutcome<unknown>> {
    const { runtime, texts, projects } = this.#dependencies;
    const handler = this.#handlers.get(action);
    if (!handler) throw new Error(`No handler is registered for the Git action ${action}.`);
    const readJson = (textId: TextId): unknown => JSON.parse(texts.read(task.id, textId) ?? 'null') ?? undefined;
    const checkpointId = getCheckpointId(requestId);
    const project = markProcesses(await getProjectContext(projects, task), requestId);

    return withDirectoryLock(task.metadata.cwd, async () => {
      if (isResumed) await waitForSurvivors(requestId);
      const checkpoint = readJson(checkpointId);
      // An action that has begun to make changes is completed in any case.
      if (checkpoint === undefined) this.requireIdleDirectory(task, task.metadata.cwd, handler.modifiesFiles);
      return handler.run({
        task: await followRenames(runtime, task),
        project,
        request: readJson(requestId),
        checkpoint,
        saveCheckpoint: (value) => texts.replace(task.id, { id: checkpointId, content: JSON.stringify(value) }),
      });
    });
  }
}
