import { selectSession } from '#machines/selectors/task-state';
import { PatternTimeoutError } from '../agents/generic/user-pattern.ts';
import type { Database } from '../database/database.ts';
import { definePlugin } from '../http/plugin.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { resolveSlotName } from '../sessions/slot-name.ts';
import type { Supervisor } from '../sessions/supervisor.ts';
import { exportLog } from './export.ts';
import { inspectSystem } from './inspection.ts';
import { LogReader } from './log-reader.ts';
import { getStartupReport } from './startup.ts';

interface Dependencies {
  database: Database;
  runtime: Runtime;
  supervisor: Supervisor;
}

/** A Task's actors, its event log and the classification of its screens. */
export function createInspectorPlugin({ database, runtime, supervisor }: Dependencies) {
  function openTaskLog(id: string) {
    const stored = runtime.resolve(id);
    return { stored, system: stored.system, logReader: new LogReader(database, stored.id) };
  }

  return definePlugin({
    routes: {
      workspaceTaskLog: ({ id, ...query }) => openTaskLog(id).logReader.getPage(query),
      workspaceTaskInspect({ id, sequence }) {
        const { system, logReader } = openTaskLog(id);
        return inspectSystem(system, logReader, sequence);
      },
      workspaceTaskExport({ id }) {
        const { system, logReader } = openTaskLog(id);
        return exportLog(system, logReader);
      },
      slotStartup({ id, slot }) {
        const { stored, system, logReader } = openTaskLog(id);
        return getStartupReport(system, resolveSlotName(stored, slot), logReader);
      },

      /**
       * Reads the screen from the Session Host on each call and never stores it, because it may contain a login code.
       */
      async slotEvidence({ id, slot }) {
        const stored = runtime.resolve(id);
        const session = selectSession(stored.system, resolveSlotName(stored, slot))?.context.session;
        const screen = session && (await supervisor.host.readScreen(session));
        if (!screen) return { at: Date.now(), screen: null, rules: [] };

        const rules = (supervisor.getProfile(session).adapter?.rules ?? []).map((rule) => {
          const { name, kind, dialog, looksFor } = rule;
          try {
            return { name, kind, dialog, looksFor, evidence: rule.match(screen) ?? null };
          } catch (error) {
            if (!(error instanceof PatternTimeoutError)) throw error;
            return { name, kind, dialog, looksFor: error.message, evidence: null };
          }
        });
        return { at: Date.now(), screen, rules };
      },
    },
  });
}
