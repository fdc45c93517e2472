import { basename } from 'node:path';
import { MAX_PAGE_SIZE } from '#protocol/limits';
import { QuotaWindow, type Quota, type Usage, type UsageReport } from '#protocol/usage';
import { addUsage, countTokens, sumUsage } from '#shared/usage';
import type { UsageListener } from '../agents/signals.ts';
import type { QuotaRepository } from './quota-repository.ts';
import type { UsageRepository, UsageRow } from './repository.ts';

const DAY_MS = 86_400_000;

const ZERO_USAGE: Usage = { inputTokens: 0, cachedInputTokens: 0, outputTokens: 0, requestCount: 0 };

interface Dependencies {
  usageRepository: UsageRepository;
  quotaRepository: QuotaRepository;
  getAgentLabel: (agent: string) => string;
  /** Called once per Task, after the transaction that stored its signals has ended. */
  onUsageChanged: (taskId: string) => void;
}

/** Sums the `rows` that have the same `key`, and orders the groups by tokens, descending. */
function sumByKey<Fields>(rows: UsageRow[], key: keyof UsageRow, getFields: (row: UsageRow) => Fields) {
  const groups = new Map<unknown, Fields & { usage: Usage }>();
  for (const row of rows) {
    const group = groups.getOrInsertComputed(row[key], () => ({ ...getFields(row), usage: ZERO_USAGE }));
    group.usage = addUsage(group.usage, row);
  }
  return [...groups.values()].sort((left, right) => countTokens(right.usage) - countTokens(left.usage));
}

export class UsageService {
  readonly #dependencies: Dependencies;
  readonly #changedTaskIds = new Set<string>();

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  readonly recordSignal: UsageListener = (signal, origin) => {
    const { usageRepository, quotaRepository, onUsageChanged } = this.#dependencies;
    if (signal.type === 'usage') usageRepository.save(signal, origin);
    else quotaRepository.save(origin.agent, signal, Date.now());

    const { taskId } = origin;
    if (this.#changedTaskIds.has(taskId)) return;
    this.#changedTaskIds.add(taskId);
    // The caller's transaction is synchronous, so it has ended when the microtask runs.
    queueMicrotask(() => {
      this.#changedTaskIds.delete(taskId);
      onUsageChanged(taskId);
    });
  };

  listQuotas(now = Date.now()): Quota[] {
    const { quotaRepository, getAgentLabel } = this.#dependencies;
    return [...Map.groupBy(quotaRepository.listWindows(now), ({ agent }) => agent)].map(([agent, rows]) => ({
      agent,
      label: getAgentLabel(agent),
      windows: rows.map((row) => QuotaWindow.parse(row)),
    }));
  }

  buildReport(days: number, now = Date.now()): UsageReport {
    const { usageRepository, getAgentLabel } = this.#dependencies;
    const since = now - days * DAY_MS;
    const rows = usageRepository.listUsageSince(since);
    const tasks = sumByKey(rows, 'taskId', ({ taskId, title, projectId }) => ({ id: taskId, title, projectId }));
    return {
      days,
      since,
      total: sumUsage(tasks.map(({ usage }) => usage)),
      projects: sumByKey(rows, 'projectId', ({ projectId, projectPath }) => ({
        id: projectId,
        name: basename(projectPath),
        path: projectPath,
      })),
      tasks: tasks.slice(0, MAX_PAGE_SIZE),
      taskCount: tasks.length,
      agents: sumByKey(rows, 'agent', ({ agent }) => ({ agent, label: getAgentLabel(agent) })),
      quotas: this.listQuotas(now),
    };
  }
}
