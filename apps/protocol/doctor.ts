import * as z from 'zod';
import { findingMessages, type FindingCode } from './finding-catalog.ts';

export const Finding = z.object({
  topic: z.enum(['node', 'git', 'terminal', 'dataFolder', 'settings', 'sandbox', 'agent']),
  /** The subject of the diagnostic, such as "Git" or an agent's label. */
  name: z.string(),
  /** `absent` is for an agent that is not installed and that nothing depends on. */
  outcome: z.enum(['ok', 'absent', 'problem']),
  /** `detail` and `remedy` are the catalogue's English for `code`, filled in with `values`. */
  code: z.enum(Object.keys(findingMessages) as FindingCode[]),
  values: z.record(z.string(), z.string()),
  detail: z.string(),
  remedy: z.string().optional(),
});
export type Finding = z.infer<typeof Finding>;

/** What `tandem doctor` and `GET /api/doctor` answer. It is `ok` when no finding is a problem. */
export const Diagnosis = z.object({ ok: z.boolean(), findings: z.array(Finding) });
export type Diagnosis = z.infer<typeof Diagnosis>;
