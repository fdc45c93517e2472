/** Reads and writes a Task's rows in the `actors` and `timers` tables. */
import type { ActorId } from '#machines/outputs';
import type { Actor, System, Timer } from '#machines/engine/system';
import type { Database } from './database.ts';

export const EMPTY_SYSTEM: System = { actors: {}, timers: [] };

/** Throws if a snapshot is not valid JSON, or if its version differs from `version`. */
export function readSystem(database: Database, taskId: string, version = database.snapshotVersion): System {
  const rows = database.all<{ address: ActorId; version: number; snapshot: string }>(
    'SELECT address, version, snapshot FROM actors WHERE task = ?',
    taskId,
  );
  const mismatchedRow = rows.find((row) => row.version !== version);
  if (mismatchedRow) throw new Error(`a snapshot has version ${mismatchedRow.version}, expected ${version}`);

  return {
    actors: Object.fromEntries(rows.map(({ address, snapshot }) => [address, JSON.parse(snapshot) as Actor])),
    timers: database
      .all<Timer>('SELECT actor, name, due FROM timers WHERE task = ?', taskId)
      .map((row) => ({ ...row })),
  };
}

/** Writes the actors and timers of `system` that differ from `before`. */
export function writeSystem(
  database: Database,
  taskId: string,
  system: System,
  before: System,
  version = database.snapshotVersion,
): void {
  for (const actorId of Object.keys({ ...before.actors, ...system.actors }) as ActorId[]) {
    const actor = system.actors[actorId];
    if (!actor) database.run('DELETE FROM actors WHERE task = ? AND address = ?', taskId, actorId);
    else if (actor !== before.actors[actorId]) {
      database.run('REPLACE INTO actors VALUES (?, ?, ?, ?)', taskId, actorId, version, JSON.stringify(actor));
    }
  }

  if (system.timers === before.timers) return;
  database.run('DELETE FROM timers WHERE task = ?', taskId);
  for (const { actor, name, due } of system.timers) {
    database.run('INSERT INTO timers VALUES (?, ?, ?, ?)', taskId, actor, name, due);
  }
}
