import * as z from 'zod';
import { LongText } from './fields.ts';
import { DEFAULT_CHECK_SECONDS, MAX_CHECK_SECONDS } from './limits.ts';

/** Each terminal gets the shared part, then its own. */
export const CustomPrompt = z.object({
  shared: LongText.default(''),
  terminal1: LongText.default(''),
  terminal2: LongText.default(''),
});
export type CustomPrompt = z.infer<typeof CustomPrompt>;

const CommandLine = z.string().trim().min(1).max(8192);

/** What the user sets for a Project, in Tandem. None of it is ever read from the repository. */
export const ProjectSettings = z.object({
  check: z
    .object({
      command: CommandLine,
      sandboxed: z.boolean().default(true),
      timeoutSeconds: z.number().int().min(1).max(MAX_CHECK_SECONDS).default(DEFAULT_CHECK_SECONDS),
    })
    .nullable(),
  /** Runs in each new worktree. */
  setup: CommandLine.nullable(),
  /** Starts the app in a Task's directory, on request. */
  run: CommandLine.nullable(),
  customPrompt: CustomPrompt.nullable(),
  approveRounds: z.boolean().describe("Each instruction of the Project's Tasks waits for the user's approval."),
});
export type ProjectSettings = z.infer<typeof ProjectSettings>;

export const Project = ProjectSettings.extend({
  id: z.string(),
  machine: z.string().nullable().describe('Null for that of this server. Otherwise `id` ends with `@MACHINE`.'),
  name: z.string(),
  path: z.string(),
  formerPaths: z.array(z.string()).describe('Where it was before it was relocated, the latest first.'),
  /** False if the directory no longer exists. */
  available: z.boolean(),
});
export type Project = z.infer<typeof Project>;

export const DirectoryEntry = z.object({
  path: z.string(),
  parent: z.string().nullable(),
  folders: z.array(z.object({ name: z.string(), path: z.string(), repository: z.boolean() })),
  truncated: z.boolean(),
});
