import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { EventOf } from '#machines/events';
import { isWorktreeUnavailable } from '#machines/selectors/derived-state';
import { getPermission, PREFLIGHT_OK } from '#machines/selectors/permissions';
import { selectAgentName } from '#machines/selectors/task-state';
import { createSystem } from '#machines/engine/step';
import { slotsByMode, type Language } from '#machines/vocabulary';
import { toSingleLine } from '#protocol/fields';
import { MAX_TITLE_LENGTH } from '#protocol/limits';
import type { NewTask } from '#protocol/operations';
import type { Project } from '#protocol/project';
import { AppError } from '#protocol/errors';
import { resolveUserPath } from '#shared/node/paths';
import { requirePlanner } from '../agents/catalog.ts';
import { getDefaultExecutor, getDefaultPlanner } from '../agents/installed.ts';
import {
  createUnsavedTask,
  type StoredTask,
  type TaskMetadata,
  type TaskRepository,
} from '../database/task-repository.ts';
import { createText } from '../database/text-repository.ts';
import type { ProjectService } from '../projects/service.ts';
import { resolveSubdirectory } from '../projects/subdirectory.ts';
import type { TaskVariables } from '../projects/task-variables.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { SettingsService } from '../settings/service.ts';
import type { WorktreeCreation } from '../worktrees/creation.ts';
import { toLoggableUuid, type Preflight } from './preflight.ts';

/** The maximum length of a title derived from the first request, chosen to fit the sidebar. */
const DERIVED_TITLE_LENGTH = 60;

const MAX_SUFFIX_LENGTH = ' (99999)'.length;

/** The prefix of the numbered title of a Task that has neither a title nor a first request. */
const defaultTitlePrefixes: Record<Language, string> = { en: 'Task', 'zh-CN': '任务' };

interface Dependencies {
  runtime: Runtime;
  tasks: TaskRepository;
  projects: ProjectService;
  taskVariables: TaskVariables;
  settings: SettingsService;
  worktreeCreation: WorktreeCreation;
  preflight: Preflight;
}

type TaskLocation = Pick<TaskMetadata, 'cwd' | 'worktree' | 'worktreeRequest' | 'merge' | 'pullRequest'>;

function deriveTitle(prompt = ''): string | undefined {
  const [firstLine = ''] = prompt.trim().split('\n', 1);
  const characters = Array.from(toSingleLine(firstLine));
  if (characters.length > DERIVED_TITLE_LENGTH) return `${characters.slice(0, DERIVED_TITLE_LENGTH).join('')}…`;
  return characters.join('') || undefined;
}

/** More specific messages than those of the error codes, by the guard that rejected the creation. */
const rejectionDetails: Partial<Record<string, string>> = {
  isCustomWithAgentOptions:
    'A Custom Terminals Task takes no first request, planner, executor, model, effort, Conversation or approval of rounds.',
  resumesInNewWorktree: 'A Conversation belongs to its folder, which a new worktree is not.',
};

/** The state of the worktree that a new Task takes over from `predecessor`, unless it is ready for use. */
function getInheritedWorktreeState({ metadata, derived }: StoredTask): EventOf<'create'>['worktree'] {
  if (isWorktreeUnavailable(derived) || (metadata.worktree && !existsSync(metadata.worktree.path))) return 'removed';
  return derived.setup === null ? undefined : 'needsSetup';
}

/** Undefined if `request` selects no model and no effort. */
function toModelSelections(request: NewTask, [planner, executor]: readonly [string, string]): TaskMetadata['models'] {
  const selections = {
    planner: { agent: planner, model: request.plannerModel, effort: request.plannerEffort },
    executor: { agent: executor, model: request.executorModel, effort: request.executorEffort },
  };
  return Object.values(selections).some(({ model, effort }) => model ?? effort) ? selections : undefined;
}

/** Creates Tasks. */
export class CreationService {
  readonly #dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  /** The planner from the settings if its adapter is `adapterName`, else the built-in agent of that name. */
  getPlannerWithAdapter(adapterName: string): string {
    const { settings } = this.#dependencies;
    const configured = settings.getAgent(settings.read().planner);
    return configured.adapterName === adapterName ? configured.name : adapterName;
  }

  /** The names of a new Task's planner and executor: those in `requested`, else the defaults from the settings. */
  async resolveAgentNames(
    project: string,
    requested: { planner?: string; executor?: string } = {},
  ): Promise<[string, string]> {
    const { settings, projects } = this.#dependencies;
    const current = settings.read();
    const env = await projects.getEnvironment(project);
    const { planner = getDefaultPlanner(current, env), executor = getDefaultExecutor(current, env) } = requested;
    return [requirePlanner(settings.getAgent(planner, current)).name, settings.getAgent(executor, current).name];
  }

  /** The new Task takes over the working tree and the worktree of `predecessor`, if there is one. */
  async create(request: NewTask, predecessor?: StoredTask): Promise<StoredTask> {
    const { preflight } = this.#dependencies;
    const conversation = request.conversation && toLoggableUuid(request.conversation);
    let task = await this.#buildTask(request, predecessor);
    if (conversation && !request.custom) {
      const planner = request.planner ?? (await this.#findRecordingPlanner(task, conversation));
      task = await preflight.withConversationDirectory(
        await this.#buildTask({ ...request, planner }, predecessor),
        conversation,
      );
    }
    return this.#submit(task, { ...request, conversation }, predecessor).catch((error: unknown) =>
      request.custom ? Promise.reject(error) : preflight.rethrowWithDirectory(error, task, conversation),
    );
  }

  /** The first planner that has a record of `conversation`, starting with that of `task`. */
  async #findRecordingPlanner(task: StoredTask, conversation: string): Promise<string | undefined> {
    const { settings, preflight } = this.#dependencies;
    const names = new Set([
      selectAgentName(task.system, 'planner'),
      ...settings.listPlanners().map(({ name }) => name),
    ]);
    for (const name of names) {
      if ((await preflight.locateConversation(task, conversation, name)).verdict !== 'missing') return name;
    }
    return undefined;
  }

  async #buildTask(request: NewTask, predecessor?: StoredTask): Promise<StoredTask> {
    const project = await this.#dependencies.projects.open(request.project);
    const directory = request.project === project.id ? project.path : resolveUserPath(request.project);
    const subdirectory = await resolveSubdirectory(project.path, request.subdirectory ?? directory);
    const id = randomBytes(6).toString('hex');
    const mode = request.custom ? 'custom' : 'default';
    const agents = request.custom
      ? (['terminal', 'terminal'] as const)
      : await this.resolveAgentNames(project.id, request);
    const metadata = {
      ...this.#createMetadata(request, project, predecessor?.metadata),
      subdirectory,
      models: toModelSelections(request, agents),
    };
    return createUnsavedTask(id, project.id, metadata, createSystem({ id, mode, agents }, metadata.createdAt));
  }

  async #submit(task: StoredTask, request: NewTask, predecessor?: StoredTask): Promise<StoredTask> {
    const { runtime, taskVariables, worktreeCreation, preflight } = this.#dependencies;
    const { id, metadata } = task;
    const { conversation } = request;
    const mode = request.custom ? 'custom' : 'default';
    const text = request.prompt === undefined ? undefined : createText(request.prompt);
    const createEvent: EventOf<'create'> = {
      type: 'create',
      request: text?.id,
      conversation,
      preflightResult: PREFLIGHT_OK,
      hasExecutor: (request.planner ?? request.executor ?? metadata.models) !== undefined,
      approveRounds: request.approveRounds,
      // A getter, because the event factory reads it again inside the transaction, when a removal may have begun.
      get worktree() {
        if (predecessor) return getInheritedWorktreeState(runtime.get(predecessor.id));
        return request.worktree || metadata.worktreeRequest ? 'new' : undefined;
      },
    };
    const permission = getPermission(task.system, createEvent);
    if (!permission.allowed) throw new AppError(permission.code, rejectionDetails[permission.guard]);
    await preflight.requireLaunchable(task, slotsByMode[mode]);

    const event = await preflight.createEventFactory(task, createEvent, conversation);
    const createdTask = await worktreeCreation
      .submitCreation(task, { event, text })
      .catch(preflight.createHolderReporter(conversation));
    // The Task exists either way, and its launches report the same error.
    await taskVariables.ensurePort(id).catch(() => {});
    // A copy, because the view of `createdTask` was cached before the port was assigned.
    return { ...createdTask };
  }

  /** `title`, with the lowest suffix such as ` (2)` that no Task of `project` has, if one has `title` itself. */
  getUniqueTitle(project: string, title: string): string {
    const { tasks } = this.#dependencies;
    const stem = title
      .replace(/ \(\d+\)$/, '')
      .slice(0, MAX_TITLE_LENGTH - MAX_SUFFIX_LENGTH)
      .replace(/\p{Surrogate}$/u, '');
    const usedTitles = tasks.listTitles(project, stem);
    let candidate = title;
    for (let number = 2; usedTitles.has(candidate); number++) candidate = `${stem} (${number})`;
    return candidate;
  }

  #createTitle(project: string, prompt: string | undefined): string {
    const { settings, tasks } = this.#dependencies;
    const derivedTitle = deriveTitle(prompt);
    if (derivedTitle) return this.getUniqueTitle(project, derivedTitle);

    const prefix = `${defaultTitlePrefixes[settings.readOrLast().language]} `;
    const usedTitles = tasks.listTitles(project, prefix);
    let number = tasks.countInProject(project) + 1;
    while (usedTitles.has(prefix + number)) number++;
    return prefix + number;
  }

  #createMetadata(
    { title, prompt, custom, customPrompt, base, branch }: NewTask,
    project: Project,
    location?: TaskLocation,
  ): TaskMetadata {
    const [terminal1 = '', terminal2 = ''] = custom ?? [];
    return {
      title: title ?? this.#createTitle(project.id, prompt),
      cwd: location?.cwd ?? project.path,
      createdAt: Date.now(),
      worktree: location?.worktree ?? null,
      worktreeRequest: (base ?? branch) === undefined ? location?.worktreeRequest : { base, branch },
      merge: location?.merge,
      pullRequest: location?.pullRequest,
      custom: custom ? { terminal1, terminal2, prompt: customPrompt ?? project.customPrompt } : null,
    };
  }
}
