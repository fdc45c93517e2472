import { translateFormat1Names } from '#machines/format-1/names';
import { upgradeFormat1System } from '#machines/format-1/upgrade';
import type { System } from '#machines/engine/system';

export interface Migration {
  /** SQL that migrates the schema and the rows. */
  sql?: string;
  /** Migrates a Task's actors and timers after a chart change: the current ones, and those of each log checkpoint. */
  system?: (system: System) => System;
  /** Rewrites each entry of a Task's log. Requires `system`. */
  logEntry?: (entry: object) => object;
}

/** Returns the snapshot version after `applied`. Each migration that defines `system` increments it. */
export const getSnapshotVersionAfter = (applied: Migration[]): number =>
  1 + applied.filter(({ system }) => system).length;

// Columns that hold external text store it as JSON, which preserves NUL characters and lone surrogates.
const version1 = `
  CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    settings TEXT NOT NULL,
    removed INTEGER NOT NULL DEFAULT 0
  );

  CREATE TABLE tasks (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    project TEXT NOT NULL REFERENCES projects (id),
    record TEXT NOT NULL,
    version INTEGER NOT NULL,
    checkpoint INTEGER NOT NULL,
    -- Copies from the record and the snapshots, to find Tasks by.
    search TEXT NOT NULL,
    shelf TEXT NOT NULL CHECK (shelf IN ('open', 'closed', 'archived')),
    conversation TEXT UNIQUE
  );
  CREATE INDEX tasks_by_shelf ON tasks (shelf, position);
  CREATE INDEX tasks_by_project ON tasks (project, shelf, position);

  CREATE TABLE actors (
    task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    address TEXT NOT NULL,
    version INTEGER NOT NULL,
    snapshot TEXT NOT NULL,
    PRIMARY KEY (task, address)
  ) WITHOUT ROWID;

  CREATE TABLE timers (
    task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    actor TEXT NOT NULL,
    name TEXT NOT NULL,
    due INTEGER NOT NULL,
    PRIMARY KEY (task, actor, name)
  ) WITHOUT ROWID;

  CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    effect TEXT NOT NULL
  );

  CREATE TABLE log (
    task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    sequence INTEGER NOT NULL,
    at INTEGER NOT NULL,
    entry TEXT NOT NULL,
    checkpoint TEXT,
    PRIMARY KEY (task, sequence)
  );
  CREATE INDEX log_by_time ON log (task, at);
  CREATE INDEX log_checkpoints ON log (task, sequence) WHERE checkpoint IS NOT NULL;

  CREATE TABLE timeline (
    task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    sequence INTEGER NOT NULL,
    at INTEGER NOT NULL,
    note TEXT NOT NULL,
    round TEXT,
    opens_round INTEGER NOT NULL,
    PRIMARY KEY (task, sequence)
  ) WITHOUT ROWID;
  CREATE INDEX timeline_by_round ON timeline (task, round, sequence) WHERE round IS NOT NULL;
  CREATE INDEX timeline_rounds ON timeline (task, sequence) WHERE opens_round;

  CREATE TABLE texts (
    task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    id TEXT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (task, id)
  );

  CREATE TABLE evidence (
    task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    round TEXT NOT NULL,
    -- Copies from the record, to find rounds that overlap by.
    cwd TEXT,
    started INTEGER,
    ended INTEGER NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (task, round)
  );
  CREATE INDEX evidence_by_folder ON evidence (cwd, ended);

  CREATE TABLE setups (
    task TEXT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    run TEXT NOT NULL
  );

  CREATE TABLE comments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    comment TEXT NOT NULL
  );
  CREATE INDEX comments_by_task ON comments (task);
`;

// Format 1 left a capture open for ever if its round ended by Restart Pair, or before the capture began. Such a capture
// fails, as of its round's last Timeline event, and is removed from the overlaps of the rounds that began after that.
const version2 = `
  ALTER TABLE tasks RENAME COLUMN shelf TO lifecycle_status;
  DROP INDEX tasks_by_shelf;
  CREATE INDEX tasks_by_lifecycle_status ON tasks (lifecycle_status, position);
  ALTER TABLE tasks ADD COLUMN provisional INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE timeline RENAME COLUMN note TO event;

  CREATE TABLE signal_cursors (
    task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    session TEXT NOT NULL,
    state TEXT NOT NULL,
    PRIMARY KEY (task, session)
  );

  CREATE TABLE ports (
    port INTEGER PRIMARY KEY,
    task TEXT NOT NULL UNIQUE REFERENCES tasks (id) ON DELETE CASCADE
  );

  CREATE TABLE usage_requests (
    task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    request TEXT NOT NULL,
    slot TEXT NOT NULL,
    -- Counts the requests of the slot, from 1.
    sequence INTEGER NOT NULL,
    session TEXT NOT NULL,
    agent TEXT NOT NULL,
    round TEXT,
    at INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL,
    cached_input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    UNIQUE (task, request)
  );
  CREATE INDEX usage_by_sequence ON usage_requests (task, slot, sequence);
  CREATE INDEX usage_by_round ON usage_requests (task, round) WHERE round IS NOT NULL;
  CREATE INDEX usage_by_time ON usage_requests (at);

  CREATE TABLE usage_totals (
    task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    slot TEXT NOT NULL,
    input_tokens INTEGER NOT NULL,
    cached_input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    request_count INTEGER NOT NULL,
    PRIMARY KEY (task, slot)
  ) WITHOUT ROWID;
  CREATE TRIGGER usage_inserted AFTER INSERT ON usage_requests BEGIN
    INSERT INTO usage_totals VALUES (new.task, new.slot, new.input_tokens, new.cached_input_tokens, new.output_tokens, 1)
    ON CONFLICT DO UPDATE SET
      input_tokens = input_tokens + new.input_tokens,
      cached_input_tokens = cached_input_tokens + new.cached_input_tokens,
      output_tokens = output_tokens + new.output_tokens,
      request_count = request_count + 1;
  END;
  CREATE TRIGGER usage_updated AFTER UPDATE ON usage_requests BEGIN
    UPDATE usage_totals SET
      input_tokens = input_tokens + new.input_tokens - old.input_tokens,
      cached_input_tokens = cached_input_tokens + new.cached_input_tokens - old.cached_input_tokens,
      output_tokens = output_tokens + new.output_tokens - old.output_tokens
    WHERE task = new.task AND slot = new.slot;
  END;

  CREATE TABLE quota_windows (
    agent TEXT NOT NULL,
    name TEXT NOT NULL,
    window_minutes INTEGER,
    used_percent REAL NOT NULL,
    resets_at INTEGER,
    reported_at INTEGER NOT NULL,
    PRIMARY KEY (agent, name)
  ) WITHOUT ROWID;

  UPDATE tasks SET record = json_set(record, '$.hasImportedRole', json('true'))
  WHERE json_valid(record)
    AND EXISTS (SELECT 1 FROM timeline WHERE task = tasks.id AND json_valid(event) AND event ->> 'type' = 'imported')
    AND NOT EXISTS (SELECT 1 FROM timeline WHERE task = tasks.id AND json_valid(event) AND event ->> 'type' = 'restarted');

  UPDATE outbox SET effect = json_set(effect, '$.mode', 'userConfirmed')
  WHERE json_valid(effect) AND effect ->> 'mode' = 'vouched';
  UPDATE outbox SET effect = json_set(effect, '$.type', 'releaseCapture')
  WHERE json_valid(effect) AND effect ->> 'type' = 'captureVerdict';
  UPDATE outbox SET effect = json_set(effect, '$.laterEdits', 'afterReport')
  WHERE json_valid(effect) AND effect ->> 'type' = 'captureEnd' AND effect ->> 'check';

  -- A setup that died with its server runs again, unless its files could now count as a round's.
  INSERT INTO outbox (task, effect)
  SELECT task, '{"type":"adoptSetup"}' FROM setups
  WHERE json_valid(run) AND run ->> 'outcome' = 'running' AND task NOT IN (SELECT task FROM evidence);

  UPDATE evidence SET ended = coalesce(
    (SELECT max(at) FROM timeline WHERE task = evidence.task AND round = evidence.round), started
  )
  WHERE json_valid(record) AND record ->> 'capture' = 'open'
    AND NOT EXISTS (
      SELECT 1 FROM actors WHERE task = evidence.task AND address = 'round' AND json_valid(snapshot)
        AND snapshot ->> '$.context.current.id' = evidence.round AND snapshot ->> '$.value.evidence' = 'underway'
    )
    AND NOT EXISTS (
      SELECT 1 FROM outbox WHERE task = evidence.task AND json_valid(effect)
        AND effect ->> 'type' = 'captureEnd' AND effect ->> 'round' = evidence.round
    );
  UPDATE evidence SET record = json_set(
    record, '$.capture', 'failed', '$.endedAt', ended, '$.failure', 'The end of the round was never captured.'
  )
  WHERE json_valid(record) AND record ->> 'capture' = 'open' AND ended < ${Number.MAX_SAFE_INTEGER};

  UPDATE evidence SET record = json_set(record, '$.overlaps', json((
    SELECT json_group_array(json(overlap.value)) FROM json_each(evidence.record, '$.overlaps') AS overlap
    WHERE NOT EXISTS (
      SELECT 1 FROM evidence AS other WHERE other.task = overlap.value ->> 'task'
        AND other.round = overlap.value ->> 'round' AND other.ended <= evidence.started
    )
  )))
  WHERE json_valid(record) AND json_array_length(record, '$.overlaps') > 0;
`;

/** A database's `user_version` is the number of migrations applied to it. A released migration is never edited. */
export const migrations: Migration[] = [
  { sql: version1 },
  {
    sql: version2,
    system: (system) => upgradeFormat1System(translateFormat1Names(system)),
    logEntry: (entry) => ({ ...translateFormat1Names(entry), format: 1 }),
  },
];
