import type { Usage, UsageBySlot } from '#protocol/usage';
import type { UsageListener, UsageSignal } from '../agents/signals.ts';
import type { Database } from '../database/database.ts';

/** The retention limit per slot of a Task. The oldest requests beyond it are deleted, and stay in the Task's totals. */
const MAX_STORED_REQUESTS = 200_000;

const USAGE_SUMS = `sum(input_tokens) AS inputTokens, sum(cached_input_tokens) AS cachedInputTokens,
  sum(output_tokens) AS outputTokens`;

export type UsageOrigin = Parameters<UsageListener>[1];

/** The usage of one agent in one Task. */
export interface UsageRow extends Usage {
  taskId: string;
  title: string;
  projectId: string;
  projectPath: string;
  agent: string;
}

function groupBySlot(rows: (Usage & { slot: string })[]): UsageBySlot {
  const usageBySlot = new Map(rows.map(({ slot, ...usage }) => [slot, usage]));
  return { planner: usageBySlot.get('planner') ?? null, executor: usageBySlot.get('executor') ?? null };
}

/** Stores one row per model request. Triggers maintain `usage_totals`, so a Task's totals cost one index lookup. */
export class UsageRepository {
  readonly #database: Database;
  readonly #maxStoredRequests: number;

  constructor(database: Database, maxStoredRequests = MAX_STORED_REQUESTS) {
    this.#database = database;
    this.#maxStoredRequests = maxStoredRequests;
  }

  /** A repeated `requestId` replaces the figures, and keeps its Session, round and time. Ignores a deleted Task. */
  save({ requestId, at, inputTokens, cachedInputTokens, outputTokens }: UsageSignal, origin: UsageOrigin): void {
    const { taskId, slot, session, agent } = origin;
    this.#database.run(
      `INSERT INTO usage_requests
       SELECT id, ?2, ?3, coalesce((SELECT request_count FROM usage_totals WHERE task = ?1 AND slot = ?3), 0) + 1,
         ?4, ?5, ?6, ?7, ?8, ?9, ?10
       FROM tasks WHERE id = ?1
       ON CONFLICT (task, request) DO UPDATE SET input_tokens = ?8, cached_input_tokens = ?9, output_tokens = ?10`,
      taskId,
      requestId,
      slot,
      session,
      agent,
      this.#findRound(origin, at),
      at,
      inputTokens,
      cachedInputTokens,
      outputTokens,
    );
    this.#database.run(
      `DELETE FROM usage_requests WHERE task = ?1 AND slot = ?2
         AND sequence <= (SELECT request_count FROM usage_totals WHERE task = ?1 AND slot = ?2) - ?3`,
      taskId,
      slot,
      this.#maxStoredRequests,
    );
  }

  /** The sum over `taskIds`: a Task and its subtasks. */
  getTaskUsage(...taskIds: string[]): UsageBySlot {
    return groupBySlot(
      this.#database.all(
        `SELECT slot, ${USAGE_SUMS}, sum(request_count) AS requestCount
         FROM usage_totals WHERE task IN (SELECT value FROM json_each(?)) GROUP BY slot`,
        JSON.stringify(taskIds),
      ),
    );
  }

  getRoundUsage(taskId: string, round: string): UsageBySlot {
    return groupBySlot(
      this.#database.all(
        `SELECT slot, ${USAGE_SUMS}, count(*) AS requestCount FROM usage_requests INDEXED BY usage_by_round
         WHERE task = ? AND round = ? GROUP BY slot`,
        taskId,
        round,
      ),
    );
  }

  /** A subtask's usage counts as its parent's. */
  listUsageSince(since: number): UsageRow[] {
    return this.#database.all(
      `SELECT sums.*, iif(json_valid(record), record ->> 'title', search) AS title,
         projects.id AS projectId, projects.path AS projectPath
       FROM (
         SELECT coalesce(iif(json_valid(record), record ->> '$.parent.id', NULL), task) AS taskId, agent,
           ${USAGE_SUMS}, sum(request_count) AS requestCount
         FROM (
           SELECT task, agent, sum(input_tokens) AS input_tokens, sum(cached_input_tokens) AS cached_input_tokens,
             sum(output_tokens) AS output_tokens, count(*) AS request_count
           FROM usage_requests INDEXED BY usage_by_time WHERE at >= ? GROUP BY task, agent
         ) JOIN tasks ON tasks.id = task
         GROUP BY taskId, agent
       ) AS sums
       JOIN tasks ON tasks.id = sums.taskId JOIN projects ON projects.id = tasks.project`,
      since,
    );
  }

  /**
   * The latest round that was dispatched before `at`, since a request can be read long after it was made. The planner's
   * requests after that round has ended belong to no round.
   */
  #findRound({ taskId, slot }: UsageOrigin, at: number): string | null {
    const { round = null } =
      this.#database.get<{ round: string }>(
        `SELECT round FROM timeline INDEXED BY timeline_rounds
         WHERE task = ? AND opens_round AND at <= ? ORDER BY sequence DESC LIMIT 1`,
        taskId,
        at,
      ) ?? {};
    if (round === null || slot !== 'planner') return round;

    const endEvent = this.#database.get(
      `SELECT 1 FROM timeline INDEXED BY timeline_by_round WHERE task = ? AND round = ? AND at < ?
         AND event ->> 'status' IN ('APPROVED', 'CHANGES_REQUESTED', 'FAILED', 'CANCELLED')`,
      taskId,
      round,
      at,
    );
    return endEvent ? null : round;
  }
}
