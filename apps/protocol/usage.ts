/** Token usage and quota, as the agents' CLIs report them. A figure that a CLI does not report is null or absent. */
import * as z from 'zod';
import { MissingMachines, Time } from './fields.ts';
import { DEFAULT_USAGE_DAYS, MAX_USAGE_DAYS } from './limits.ts';

const RemoteName = z.string().optional().describe('Absent for the machine of this server.');

export const Usage = z.object({
  inputTokens: z.number().describe('Includes cachedInputTokens.'),
  cachedInputTokens: z.number(),
  outputTokens: z.number().describe('Includes reasoning tokens.'),
  requestCount: z.number(),
});
export type Usage = z.infer<typeof Usage>;

export const UsageBySlot = z.object({ planner: Usage.nullable(), executor: Usage.nullable() });
export type UsageBySlot = z.infer<typeof UsageBySlot>;

export const QuotaWindow = z.object({
  name: z.string(),
  windowMinutes: z.number().nullable(),
  usedPercent: z.number(),
  resetsAt: Time.nullable(),
  reportedAt: Time,
});
export type QuotaWindow = z.infer<typeof QuotaWindow>;

/** The windows of the account of one agent in the settings, shortest first. Excludes those that have reset. */
export const Quota = z.object({
  agent: z.string(),
  label: z.string(),
  machine: RemoteName,
  windows: z.array(QuotaWindow),
});
export type Quota = z.infer<typeof Quota>;

/** Each list is ordered by tokens, descending. */
export const UsageReport = z.object({
  days: z.number(),
  since: Time,
  total: Usage.nullable(),
  projects: z.array(
    z.object({ id: z.string(), name: z.string(), path: z.string(), machine: RemoteName, usage: Usage }),
  ),
  /** At most `MAX_PAGE_SIZE` of the `taskCount` Tasks. The other figures cover all of them. */
  tasks: z.array(z.object({ id: z.string(), title: z.string(), projectId: z.string(), usage: Usage })),
  taskCount: z.number(),
  agents: z.array(z.object({ agent: z.string(), label: z.string(), usage: Usage })),
  quotas: z.array(Quota),
  missingMachines: MissingMachines,
});
export type UsageReport = z.infer<typeof UsageReport>;

export const usageOperations = {
  usageGet: {
    summary: "The tokens of the last `days` days by Project, Task and agent, and each account's quota windows",
    input: z.object({ days: z.coerce.number<number>().int().min(1).max(MAX_USAGE_DAYS).default(DEFAULT_USAGE_DAYS) }),
    output: UsageReport,
  },
  quotaList: {
    summary: "Each account's quota windows",
    output: z.object({ quotas: z.array(Quota), missingMachines: MissingMachines }),
  },
};
