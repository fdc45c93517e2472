import { definePlugin } from '../http/plugin.ts';
import type { UsageService } from './service.ts';

/** Token usage and quota windows. */
export function createUsagePlugin({ usage }: { usage: UsageService }) {
  return definePlugin({
    routes: {
      usageGet: ({ days }) => usage.buildReport(days),
      quotaList: () => ({ quotas: usage.listQuotas() }),
    },
  });
}
