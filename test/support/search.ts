import { join } from 'node:path';
import { createUnsavedTask } from '../../apps/server/database/task-repository.ts';
import { createText } from '../../apps/server/database/text-repository.ts';
import { ArtifactRepository } from '../../apps/server/rounds/repository.ts';
import { Indexer } from '../../apps/server/search/indexer.ts';
import { SearchSources } from '../../apps/server/search/sources.ts';
import { createChartTask } from './charts.ts';
import type { Store } from './store.ts';

interface StoredRound {
  instruction?: string;
  report?: string;
  verdict?: string;
  paths?: string[];
}

/** Stores the texts and the changed paths of an approved round. */
export function addRound(store: Store, taskId: string, round: string, contents: StoredRound): void {
  const { instruction, report, verdict, paths = [] } = contents;
  for (const [status, content] of Object.entries({ SENT: instruction, DONE: report, APPROVED: verdict })) {
    const text = createText(content ?? '');
    store.texts.add(taskId, text);
    store.timeline.add(taskId, Date.now(), { type: 'round', by: 'planner', round, status, text: text.id });
  }
  new ArtifactRepository(store.database).update(taskId, round, { outline: { size: '', total: paths.length, paths } });
}

export function addTask(store: Store, id: string, title: string, rounds: StoredRound[] = [], projectId = 'project') {
  store.database.run(`INSERT OR IGNORE INTO projects (id, path, settings) VALUES (?1, ?1, '{}')`, projectId);
  const metadata = { title, cwd: '/shop', createdAt: 0, worktree: null, custom: null };
  store.tasks.save(createUnsavedTask(id, projectId, metadata, createChartTask().system), undefined);
  for (const [index, round] of rounds.entries()) addRound(store, id, `round-${index + 1}`, round);
}

export function createIndexer(store: Store, dataDirectory: string) {
  const sources = new SearchSources(store.database, dataDirectory);
  const indexer = new Indexer(join(dataDirectory, 'search.db'), sources, (error) => {
    throw error;
  });
  return { sources, indexer };
}
