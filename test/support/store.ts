import { getDatabasePath } from '../../apps/server/database/database-file.ts';
import { Database } from '../../apps/server/database/database.ts';
import { LogRepository } from '../../apps/server/database/log-repository.ts';
import { OutboxRepository } from '../../apps/server/database/outbox-repository.ts';
import { TaskRepository } from '../../apps/server/database/task-repository.ts';
import { TextRepository } from '../../apps/server/database/text-repository.ts';
import { TimelineRepository } from '../../apps/server/database/timeline-repository.ts';

/** The dependencies of a `Runtime`, for tests that use the database of `dataDirectory` without a server. */
export function openStore(dataDirectory: string) {
  const database = new Database(getDatabasePath(dataDirectory));
  const texts = new TextRepository(database);
  return {
    database,
    texts,
    tasks: new TaskRepository(database),
    timeline: new TimelineRepository(database, texts),
    log: new LogRepository(database),
    outbox: new OutboxRepository(database),
  };
}

export type Store = ReturnType<typeof openStore>;
