import { selectDerivedState } from '#machines/selectors/task-state';
import { PREFLIGHT_OK } from '#machines/selectors/permissions';
import { createSystem } from '#machines/engine/step';
import { LogReader } from '../../apps/server/inspector/log-reader.ts';
import { applySubmission } from '../../apps/server/runtime/apply.ts';
import type { Store } from './store.ts';
import { createChartTask } from './charts.ts';

/** Like `createChartTask`, but writes each event to `store`, 1 ms after the previous one. Starts no process. */
export function createLoggedTask(store: Store, { id = 't', projectId = 'project', cwd = '/shop' } = {}) {
  const system = createSystem({ id, mode: 'default', agents: ['codex', 'antigravity'] }, 0);
  const metadata = { title: 'Logged', cwd, createdAt: 0, worktree: null, custom: null };
  store.database.run(`INSERT OR IGNORE INTO projects (id, path, settings) VALUES (?, ?, '{}')`, projectId, cwd);

  const task = Object.assign(createChartTask(), {
    system,
    stored: {
      id,
      projectId,
      position: 0,
      version: 0,
      checkpoint: 0,
      metadata,
      system,
      derived: selectDerivedState(system),
    },
    history: () => new LogReader(store.database, id),

    send(type, fields = {}) {
      const change = applySubmission(store, task.stored, { event: { type, ...fields } }, (task.now += 1));
      task.stored = change.task;
      task.system = change.task.system;
      return change.ruling?.refusal;
    },

    /** A round from its dispatch to its approval, with the screens that real agents pass through. */
    playRound() {
      const runTurn = (slot, work) => {
        task.submit();
        task.show(slot, 'working');
        work();
        task.show(slot, 'idle');
      };
      task.dispatch();
      runTurn('executor', () => task.report('done'));
      task.captureEnd();
      runTurn('planner', () => task.review('approved'));
      task.send('session.input', { session: task.session('planner'), key: 'submit' });
    },
  });
  task.send('create', { preflightResult: PREFLIGHT_OK });
  return task;
}
