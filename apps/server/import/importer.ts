import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { createImportedSystem, type ImportedTaskState } from '#machines/engine/imported-system';
import type { TimelineEntry } from '#machines/outputs';
import type { OperationResult } from '#shared/api-client';
import type { Project } from '#protocol/project';
import type { Push } from '#protocol/workspace';
import { resolveUserPath } from '#shared/node/paths';
import { AppError } from '#protocol/errors';
import type { Database } from '../database/database.ts';
import { createUnsavedTask, type StoredTask, type TaskRepository } from '../database/task-repository.ts';
import { createText, type TextRepository } from '../database/text-repository.ts';
import type { TimelineRepository } from '../database/timeline-repository.ts';
import { findRepositoryRoot } from '../git/repository.ts';
import { listVacantPaths } from '../projects/former-paths.ts';
import type { ProjectService } from '../projects/service.ts';
import type { SettingsService } from '../settings/service.ts';
import type { CreationService } from '../tasks/creation.ts';
import type { TaskViews } from '../views/task-views.ts';
import { getSourceConfigPath, previewAgentCommands } from './agent-commands.ts';
import {
  readHistory,
  readTask,
  getSourceDirectory,
  listTaskFiles,
  UnusableFileError,
  type SourceEvent,
  type SourceTask,
} from './source.ts';

export interface ImportDependencies {
  database: Database;
  tasks: TaskRepository;
  texts: TextRepository;
  timeline: TimelineRepository;
  projects: ProjectService;
  settings: SettingsService;
  creation: CreationService;
  views: TaskViews;
  push: (push: Push) => void;
}

type Report = OperationResult<'importRun'>;
type ImportedEntry = Omit<TimelineEntry, 'text'> & { at: number; content?: string | null };

/** True if the Project directory is a copy. Its Conversation ids then belong to the original's Tasks. */
const isCopied = ({ nativeConversations }: SourceTask, project: Project) =>
  ![project.path, ...listVacantPaths(project)].includes(nativeConversations?.codex?.projectRoot ?? project.path);

function getSourceConversation({ nativeConversations, resume }: SourceTask): ImportedTaskState['conversation'] {
  const { binding, firstConflict } = nativeConversations?.codex ?? {};
  const id = binding?.conversationId ?? resume?.conversationId;
  return id ? { id, isBound: Boolean(binding), other: firstConflict?.conversationId ?? null } : null;
}

/** Converts `history` to Timeline entries, adding the current round's status if `history` lacks it. */
function buildRoundEntries({ cooperation, updatedAt }: SourceTask, history: SourceEvent[]): ImportedEntry[] {
  const isMissing = cooperation && !history.some(({ revision }) => revision === cooperation.revision);
  const events = isMissing
    ? [...history, { ...cooperation, timestamp: cooperation.updatedAt ?? updatedAt, agent: null }]
    : history;

  return events.flatMap(({ roundId, status, revision, timestamp, agent, summary }): ImportedEntry | [] => {
    if (!roundId || status === 'IDLE') return [];
    const by = agent === 'codex' ? 'planner' : agent === 'antigravity' ? 'executor' : 'tandem';
    return { type: 'round', by, round: roundId, status, revision, at: timestamp, content: summary };
  });
}

function buildTimeline(
  source: SourceTask,
  importedState: ImportedTaskState,
  task: StoredTask,
  rounds: ImportedEntry[],
): ImportedEntry[] {
  const { conversation, round } = task.derived;
  const ids = { conversation: conversation.id ?? undefined, otherConversation: conversation.other ?? undefined };
  const at = source.updatedAt;
  const entries: (ImportedEntry | false | null | undefined)[] = [
    { type: 'created', by: 'user', at: source.createdAt },
    importedState.conversation?.isBound && {
      type: 'bound',
      by: 'tandem',
      at: source.nativeConversations?.codex?.binding?.observedAt ?? source.createdAt,
      conversation: ids.conversation,
    },
    ...rounds,
    importedState.conversation?.isBound === false && {
      type: 'reserved',
      by: 'user',
      at,
      conversation: ids.conversation,
    },
    conversation.other !== null && { type: 'conflict', by: 'tandem', at, ...ids },
    round?.interrupted && { type: 'roundInterrupted', by: 'tandem', at, round: round.id },
    importedState.archived && { type: 'archived', by: 'user', at: source.archivedAt ?? at },
    { type: 'imported', by: 'user', at: Date.now() },
  ];
  return entries.filter((entry): entry is ImportedEntry => Boolean(entry));
}

async function importTask(
  dependencies: ImportDependencies,
  project: Project,
  file: string,
  source: SourceTask,
  report: Report,
): Promise<void> {
  const { database, tasks, texts, timeline, views, creation, push } = dependencies;
  // The id is deterministic, which makes the import idempotent, also after a relocation.
  const getId = (path: string) => createHash('sha256').update(`${path}\0${source.id}`).digest('hex').slice(0, 12);
  const id = project.formerPaths.map(getId).find((formerId) => tasks.getSummary(formerId)) ?? getId(project.path);
  const conversation = isCopied(source, project) ? null : getSourceConversation(source);
  const skippedPages: Report['skipped'] = [];
  const history = await readHistory(project.path, source, (page, reason) => skippedPages.push({ file: page, reason }));
  // The source's Conversations are Codex's, whichever agent plans new Tasks.
  const agents = await creation.resolveAgentNames(project.id, { planner: creation.getPlannerWithAdapter('codex') });

  if (tasks.getSummary(id)) throw new UnusableFileError(`It was imported before, as Task ${id}.`);
  const holder = conversation && tasks.findConversationHolder(conversation.id);
  if (holder) throw new UnusableFileError(`Task ${holder} already holds its Conversation.`);

  const rounds = buildRoundEntries(source, history);
  const { status = 'IDLE', roundId } = source.cooperation ?? {};
  const importedState: ImportedTaskState = {
    archived: typeof source.archivedAt === 'number',
    conversation,
    revision: Math.max(source.cooperation?.revision ?? 0, history.at(-1)?.revision ?? 0),
    round: roundId && status !== 'IDLE' ? { id: roundId, status } : null,
    roundCount: rounds.reduce(
      (max, { round }) => Math.max(max, Number(/^round-(\d{1,9})$/.exec(round ?? '')?.[1] ?? 0)),
      0,
    ),
  };
  const system = createImportedSystem({ id, agents }, importedState, source.updatedAt);
  const metadata = {
    title: source.title ?? source.id,
    cwd: project.path,
    createdAt: source.createdAt,
    worktree: null,
    custom: null,
    hasImportedRole: true,
  };

  const task = database.transaction(() => {
    const saved = tasks.save(createUnsavedTask(id, project.id, metadata, system), undefined);
    for (const { at, content, ...note } of buildTimeline(source, importedState, saved, rounds)) {
      const text = content ? createText(content) : undefined;
      if (text) texts.add(id, text);
      timeline.add(id, at, { ...note, text: text?.id });
    }
    return saved;
  });

  const note = isCopied(source, project)
    ? 'Its Conversation belongs to the folder that this one was copied from, and was left out.'
    : null;
  report.imported.push({ file, task: views.get(task), note });
  report.skipped.push(...skippedPages);
  push({ type: 'task', task: views.get(task), timeline: true });
}

/** Imports a Project's Default Tasks from coordinate-agents, oldest first, as closed or archived Tasks. */
export async function importTasks(dependencies: ImportDependencies, directory: string): Promise<Report> {
  const root = await findRepositoryRoot(resolveUserPath(directory));
  const files = await listTaskFiles(root);
  if (!files && !existsSync(getSourceConfigPath(root)))
    throw new AppError(
      'FOLDER_NOT_FOUND',
      `There is nothing to import: ${getSourceDirectory(root)} is not a folder that can be read.`,
    );

  const project = await dependencies.projects.open(root);
  const skipped: Report['skipped'] = [];
  const agentCommands = await previewAgentCommands(dependencies.settings.read(), root, (reason) =>
    skipped.push({ file: getSourceConfigPath(root), reason }),
  );
  const report: Report = { imported: [], skipped, agentCommands };
  const createSkipHandler = (file: string) => (error: unknown) => {
    if (!(error instanceof UnusableFileError)) throw error;
    report.skipped.push({ file, reason: error.message });
  };

  const sources: [string, SourceTask][] = [];
  for (const file of files ?? [])
    await readTask(file).then((source) => sources.push([file, source]), createSkipHandler(file));
  sources.sort(([, a], [, b]) => a.createdAt - b.createdAt);
  for (const [file, source] of sources)
    await importTask(dependencies, project, file, source, report).catch(createSkipHandler(file));
  return report;
}
