import { join } from 'node:path';
import type { Database } from '../database/database.ts';
import type { TaskRepository } from '../database/task-repository.ts';
import { definePlugin } from '../http/plugin.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { Indexer } from './indexer.ts';
import { searchTasks } from './matching.ts';
import { SearchSources } from './sources.ts';

interface Dependencies {
  dataDirectory: string;
  database: Database;
  tasks: TaskRepository;
  runtime: Runtime;
  logError: (error: unknown) => void;
}

/** Full-text search of every Task. */
export function createSearch({ dataDirectory, database, tasks, runtime, logError }: Dependencies) {
  const sources = new SearchSources(database, dataDirectory);
  const indexer = new Indexer(join(dataDirectory, 'search.db'), sources, logError);

  const plugin = definePlugin({
    routes: {
      search: ({ text, limit }) =>
        indexer.read((index) => ({
          results: searchTasks({ index, sources, tasks }, text, limit),
          unindexedTaskCount: indexer.backlogCount,
        })),
    },
    start() {
      runtime.on('change', ({ task }) => indexer.scheduleUpdate(task.id));
      indexer.scheduleUpdate();
    },
  });
  return { indexer, plugin };
}
