import * as z from 'zod';
import { isActive, type DerivedState } from '#machines/selectors/derived-state';
import { selectDerivedState } from '#machines/selectors/task-state';
import { getConfiguration } from '#machines/engine/configuration';
import { charts, getSingletonActor, type System } from '#machines/engine/system';
import { slotsByMode } from '#machines/vocabulary';
import { ModelSelection } from '#protocol/model';
import type { TaskQuery } from '#protocol/operations';
import { CustomPrompt } from '#protocol/project';
import { AppError } from '#protocol/errors';
import { PullRequest } from '#protocol/pull-request';
import { DiffSize, SlotName, Task } from '#protocol/task';
import { KeptBranch, WorktreeWarning } from '#protocol/worktree';
import type { Database } from './database.ts';
import { getPageBounds, toPage } from './page.ts';
import { EMPTY_SYSTEM, readSystem, writeSystem } from './systems.ts';

/** A Task's data outside its actors: its location, its creation time and user-provided text. */
const TaskMetadata = Task.pick({ title: true, createdAt: true, worktree: true }).extend({
  /** The root of its working tree: its Project's path, or its worktree's. */
  cwd: z.string(),
  /** Its working directory, relative to `cwd` and with forward slashes. Absent at the root. */
  subdirectory: z.string().optional(),
  /** The latest Conversation of another directory that the planner showed, and whether a new Task can start there. */
  otherDirectory: z.object({ conversation: z.string(), path: z.string(), canContinue: z.boolean() }).optional(),
  /** The latest Conversation that the planner showed while another Task held it. */
  takenConversation: z.string().optional(),
  /** By slot. A selection applies only while the slot has `agent`. */
  models: z.partialRecord(SlotName, ModelSelection.extend({ agent: z.string() })).optional(),
  /** The base and the branch that the user named for its worktree. */
  worktreeRequest: z.object({ base: z.string().optional(), branch: z.string().optional() }).optional(),
  worktreeWarnings: z.array(WorktreeWarning).optional(),
  keptBranch: KeptBranch.nullish(),
  /** The latest merge. `sourceCommit` was the branch's tip, and `round` the current round. */
  merge: z
    .object({
      base: z.string(),
      commit: z.string(),
      sourceCommit: z.string(),
      isSquash: z.boolean(),
      round: z.string().optional(),
      hasLaterCommit: z.boolean().optional(),
    })
    .optional(),
  /** `generatedHashes` identifies the title and the body that Tandem last generated for it. */
  pullRequest: PullRequest.extend({ generatedHashes: z.array(z.string()).optional() }).optional(),
  /** A Custom Task's command lines and Custom Prompt. */
  custom: z.object({ terminal1: z.string(), terminal2: z.string(), prompt: CustomPrompt.nullable() }).nullable(),
  diffSize: DiffSize.nullish(),
  /** Set for a subtask: the id of the Task that delegated it, and its name there. */
  parent: z.object({ id: z.string(), name: z.string() }).optional(),
  /** The title that the planner last passed to `finish`. */
  resultTitle: z.string().optional(),
  /** What the planner was last told. */
  plannerContext: z
    .object({
      executor: z.string(),
      executorGeneration: z.number(),
      check: z.string().nullable(),
      base: z.string().nullable(),
      subdirectory: z.string().optional(),
    })
    .optional(),
  /** True from the Reopen of `reopenOnStart` until the planner has been told of its unfinished work. */
  isRebootNoticeDue: z.boolean().optional(),
  /** True from an import until a text that replaces the Conversation's old role has reached the planner. */
  hasImportedRole: z.boolean().optional(),
});
export type TaskMetadata = z.infer<typeof TaskMetadata>;

/** The model and the effort that the user selected for `agent` in `slot`. */
export function getModelSelection(
  { models }: TaskMetadata,
  slot: z.infer<typeof SlotName>,
  agent: string,
): ModelSelection {
  return models?.[slot]?.agent === agent ? models[slot] : {};
}

export interface StoredTask {
  id: string;
  projectId: string;
  /** The row id, which orders Tasks by creation. 0 until the Task is saved. */
  position: number;
  /** Incremented on every change. A log entry's sequence is the version that the entry produced. */
  version: number;
  /** The sequence of the latest log entry that holds a checkpoint. */
  checkpoint: number;
  metadata: TaskMetadata;
  system: System;
  derived: DerivedState;
}

/** Creates a Task in memory, for `TaskRepository.save` to insert. */
export function createUnsavedTask(id: string, projectId: string, metadata: TaskMetadata, system: System): StoredTask {
  return {
    id,
    projectId,
    position: 0,
    version: 0,
    checkpoint: 0,
    metadata,
    system,
    derived: selectDerivedState(system),
  };
}

interface TaskRow {
  position: number;
  project: string;
  record: string;
  version: number;
  checkpoint: number;
  conversation: string | null;
}

const lifecycleConditions: Record<TaskQuery['show'], string> = {
  open: `lifecycle_status = 'open'`,
  closed: `lifecycle_status = 'closed'`,
  archived: `lifecycle_status = 'archived'`,
  unarchived: `+lifecycle_status <> 'archived'`,
  all: 'TRUE',
};

const getLifecycleStatus = (derived: DerivedState) =>
  isActive(derived) ? 'open' : derived.archived ? 'archived' : 'closed';

const normalizeForSearch = (text: string) => text.normalize('NFKC').toLowerCase();

/** Validates `system` and returns its derived state. Throws on an unknown chart state or a missing required actor. */
function validateSystem(system: System): DerivedState {
  for (const actor of Object.values(system.actors)) if (actor) getConfiguration(charts[actor.chart], actor.value);
  const derived = selectDerivedState(system);
  const slots = slotsByMode[getSingletonActor(system, 'task').context.mode];
  const missingSlot = slots.find((slot) => derived.slots[slot].state === null);
  if (missingSlot) throw new Error(`slot ${missingSlot} is missing`);
  return derived;
}

export class TaskRepository {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** Throws TASK_UNREADABLE if the stored Task is invalid, and leaves its rows unchanged. */
  load(id: string): StoredTask {
    const row = this.#database.get<TaskRow>('SELECT * FROM tasks WHERE id = ?', id);
    if (!row) throw new AppError('TASK_NOT_FOUND', `There is no Task ${id}.`);

    try {
      const { position, project: projectId, version, checkpoint } = row;
      const system = readSystem(this.#database, id);
      const derived = validateSystem(system);
      if (derived.conversation.id !== row.conversation)
        throw new Error("its snapshot's Conversation id differs from its row's");
      const metadata = TaskMetadata.parse(JSON.parse(row.record));
      return { id, projectId, position, version, checkpoint, metadata, system, derived };
    } catch (error) {
      const cause = error instanceof z.ZodError ? 'its metadata does not match the schema' : (error as Error).message;
      const message = `The record of Task ${id} can't be read (${cause}), and was kept as it is.`;
      throw new AppError(
        'TASK_UNREADABLE',
        row.conversation ? `${message} Its Conversation is ${row.conversation}.` : message,
      );
    }
  }

  /** Writes the parts of `task` that differ from `before`, and returns `task` with its `position` set. */
  save(task: StoredTask, before: StoredTask | undefined): StoredTask {
    const { id, metadata, system, derived } = task;
    const values = [
      task.version,
      task.checkpoint,
      getLifecycleStatus(derived),
      Number(derived.isProvisional),
      derived.conversation.id,
    ];
    let { position } = task;

    if (before?.position) {
      this.#database.run(
        'UPDATE tasks SET version = ?, checkpoint = ?, lifecycle_status = ?, provisional = ?, conversation = ? WHERE id = ?',
        ...values,
        id,
      );
      if (metadata !== before.metadata) {
        this.#database.run(
          'UPDATE tasks SET record = ?, search = ? WHERE id = ?',
          JSON.stringify(metadata),
          normalizeForSearch(metadata.title),
          id,
        );
      }
    } else {
      position = this.#database.run(
        `INSERT INTO tasks (version, checkpoint, lifecycle_status, provisional, conversation, id, project, record, search) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
        ...values,
        id,
        task.projectId,
        JSON.stringify(metadata),
        normalizeForSearch(metadata.title),
      );
    }
    writeSystem(this.#database, id, system, before?.position ? before.system : EMPTY_SYSTEM);
    return { ...task, position };
  }

  delete(id: string): void {
    this.#database.run('DELETE FROM tasks WHERE id = ?', id);
  }

  /** Truncates the WAL, which still contains the pages that held a deleted Task's rows. */
  truncateWal(): void {
    this.#database.checkpoint();
  }

  /** Returns the only Task id that starts with `rawInput`. Throws TASK_NOT_FOUND or TASK_AMBIGUOUS. */
  resolveId(rawInput: string): string {
    const prefix = rawInput.trim().toLowerCase();
    const ids = this.#database.all<{ id: string }>(
      'SELECT id FROM tasks WHERE id >= ? AND id < ? AND NOT provisional ORDER BY id LIMIT 2',
      prefix,
      `${prefix}~`,
    );
    const [first] = ids;
    if (!first || !/^[\w-]+$/.test(prefix))
      throw new AppError('TASK_NOT_FOUND', `No Task's id starts with "${rawInput}".`);
    if (ids.length > 1 && first.id !== prefix)
      throw new AppError('TASK_AMBIGUOUS', `Several Tasks' ids start with "${prefix}".`);
    return first.id;
  }

  findConversationHolder(conversation: string): string | undefined {
    return this.#database.get<{ id: string }>('SELECT id FROM tasks WHERE conversation = ?', conversation)?.id;
  }

  listIds(): string[] {
    return this.#database.all<{ id: string }>('SELECT id FROM tasks WHERE NOT provisional').map(({ id }) => id);
  }

  listIdsInDirectory(cwd: string): string[] {
    const sql = `SELECT id FROM tasks WHERE json_valid(record) AND record ->> 'cwd' = ?`;
    return this.#database.all<{ id: string }>(sql, cwd).map(({ id }) => id);
  }

  /** Unbinds the Conversation of an unreadable Task, so that another Task can resume it. */
  releaseConversation(id: string): void {
    this.#database.run('UPDATE tasks SET conversation = NULL WHERE id = ?', id);
  }

  /** Lists the Tasks to load at startup: those that are open, or have timers or outbox jobs. Others load on demand. */
  listActiveIds(): string[] {
    return this.#database
      .all<{ id: string }>(
        `SELECT id FROM tasks WHERE lifecycle_status = 'open' UNION SELECT task FROM timers UNION SELECT task FROM outbox`,
      )
      .map(({ id }) => id);
  }

  /** Returns the fields that are available without parsing the Task's metadata or snapshots. */
  getSummary(id: string) {
    const row = this.#database.get<{ search: string; project: string }>(
      'SELECT search, project FROM tasks WHERE id = ?',
      id,
    );
    return row && { id, title: row.search, projectId: row.project };
  }

  /** The titles in `project` that start with `prefix`. */
  listTitles(project: string, prefix: string): Set<string> {
    const sql = `SELECT iif(json_valid(record), record ->> 'title') AS title FROM tasks WHERE project = ? AND instr(title, ?) = 1`;
    return new Set(this.#database.all<{ title: string }>(sql, project, prefix).map(({ title }) => title));
  }

  countInProject(project: string): number {
    const sql = 'SELECT count(*) AS count FROM tasks WHERE project = ?';
    return this.#database.get<{ count: number }>(sql, project)?.count ?? 0;
  }

  getPage(query: TaskQuery) {
    const search = normalizeForSearch(query.search ?? '');
    const rows = this.#database.all<{ id: string; position: number }>(
      `SELECT id, position FROM tasks
       WHERE ${lifecycleConditions[query.show]} AND NOT provisional
         AND ${query.project ? 'project = ?1' : '+project IN (SELECT id FROM projects WHERE NOT removed)'}
         AND (?2 = '' OR instr(search, ?2) OR instr(id, ?2) = 1 OR instr(conversation, ?2) = 1)
         AND position < ?3
         -- Last, so that only the records of matching rows are parsed.
         AND iif(json_valid(record), record ->> 'parent', NULL) IS NULL
       ORDER BY position DESC LIMIT ?4`,
      query.project ?? null,
      search,
      ...getPageBounds(query),
    );
    return toPage(rows, query, ({ position }) => position);
  }
}
