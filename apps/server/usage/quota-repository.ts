import type { QuotaWindow } from '#protocol/usage';
import type { QuotaSignal } from '../agents/signals.ts';
import type { Database } from '../database/database.ts';

/** The limit per agent. A CLI reports two windows for each group of models. */
const MAX_WINDOWS = 32;
const MAX_WINDOW_NAME_LENGTH = 100;

/** Stores the latest report of each quota window, by the agent's name in the settings. */
export class QuotaRepository {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** Ignores a window that has reset before `reportedAt`: it is from a record that was read late. */
  save(agent: string, { windows }: QuotaSignal, reportedAt: number): void {
    for (const { name, windowMinutes = null, usedPercent, resetsAt = null } of windows.slice(0, MAX_WINDOWS)) {
      if (resetsAt !== null && resetsAt <= reportedAt) continue;
      this.#database.run(
        'REPLACE INTO quota_windows VALUES (?, ?, ?, ?, ?, ?)',
        agent,
        name.slice(0, MAX_WINDOW_NAME_LENGTH),
        windowMinutes,
        usedPercent,
        resetsAt,
        reportedAt,
      );
    }
    this.#database.run(
      `DELETE FROM quota_windows WHERE agent = ?1
         AND name NOT IN (SELECT name FROM quota_windows WHERE agent = ?1 ORDER BY reported_at DESC LIMIT ?2)`,
      agent,
      MAX_WINDOWS,
    );
  }

  /** Excludes the windows that have reset by `now`, whose usage is unknown until the CLI reports again. */
  listWindows(now: number): (QuotaWindow & { agent: string })[] {
    return this.#database.all(
      `SELECT agent, name, window_minutes AS windowMinutes, used_percent AS usedPercent, resets_at AS resetsAt,
         reported_at AS reportedAt
       FROM quota_windows WHERE coalesce(resets_at, reported_at + window_minutes * 60000, ?1 + 1) > ?1
       ORDER BY agent, window_minutes, name`,
      now,
    );
  }
}
