import * as z from 'zod';
import { languages, MAX_PARALLEL_SUBTASKS } from '#machines/vocabulary';

/** The agents that need no entry in `config.json`. Each is also the name of its adapter. */
export const builtInAgents = ['codex', 'antigravity', 'claude', 'gemini', 'opencode'] as const;
export type BuiltInAgent = (typeof builtInAgents)[number];

export const adapterNames = [...builtInAgents, 'generic'] as const;
export type AdapterName = (typeof adapterNames)[number];

/** Longer than any CLI is known to need, and short enough for the user's keys to be held meanwhile. */
const MAX_ENTER_DELAY_MS = 3000;

/** Enough for a chord of two keys in the longest encoding. */
const MAX_SUBMIT_KEY_LENGTH = 32;

/** Far more rounds than anyone lets run unwatched. */
export const MAX_ROUND_LIMIT = 1000;

/** More agents than anyone has accounts for. */
const MAX_FALLBACK_EXECUTORS = 16;

/** Names are compared without their case and the spaces around them. */
export const isSameName = (one: string, other: string): boolean =>
  one.trim().toLowerCase() === other.trim().toLowerCase();

const createNameSchema = <const Names extends readonly [string, ...string[]]>(names: Names) =>
  z
    .string()
    .overwrite((typed) => names.find((name) => isSameName(name, typed)) ?? typed)
    .pipe(z.enum(names));

/** The operating system ends an argument or a variable at the first NUL. */
const Argument = z.string().regex(/^[^\0]*$/, 'must not hold a NUL character');
const Name = Argument.trim().min(1, 'must not be empty');

const Pattern = z
  .string()
  .min(1, 'must not be empty')
  .refine((source) => {
    try {
      return Boolean(new RegExp(source));
    } catch {
      return false;
    }
  }, 'is not a valid regular expression');

/** A printable first character would be inserted into the prompt as text. */
export const SubmitKey = z
  .string()
  .max(MAX_SUBMIT_KEY_LENGTH)
  .regex(
    /^(?=\p{Cc})\p{ASCII}+$/u,
    String.raw`must be the ASCII bytes of a key, starting with a control character: "\u0019" is Ctrl+Y, and "\u001b\r" is Alt+Enter`,
  );

/** How the generic adapter reads a CLI's screen. */
export const ScreenPatterns = z.strictObject({
  prompt: Pattern.describe("Matches the prompt on the cursor's row, up to where typed text begins."),
  working: Pattern.optional().describe('Matches one of the last rows while the agent works.'),
  dialog: Pattern.optional().describe('Matches one of the last rows while the agent waits for a choice.'),
  rows: z.int().min(1).optional().describe('How many rows with text count as the last rows.'),
});
export type ScreenPatterns = z.infer<typeof ScreenPatterns>;

export const AgentSettings = z.strictObject({
  adapter: createNameSchema(adapterNames).optional(),
  label: Name.optional(),
  command: Name.optional(),
  args: z.array(Argument).optional(),
  env: z.record(z.string().regex(/^[^=\0]+$/), Argument).optional(),
  screens: ScreenPatterns.optional(),
  enterDelay: z.int().min(0).max(MAX_ENTER_DELAY_MS).optional().describe('Milliseconds between a paste and Enter.'),
  submitKey: SubmitKey.optional().describe('The bytes that submit a prompt, for a CLI whose Enter is rebound.'),
});
export type AgentSettings = z.infer<typeof AgentSettings>;

const Origin = z
  .url({ protocol: /^https?$/, error: 'must be an address such as https://tandem.example.com' })
  .overwrite((address) => (URL.canParse(address) ? new URL(address).origin : address));

/** `config.json`. */
export const Settings = z.strictObject({
  planner: Name.default('codex'),
  executor: Name.optional().describe('Without it, the first agent that is installed.'),
  fallbackExecutors: z
    .array(Name)
    .max(MAX_FALLBACK_EXECUTORS)
    .default([])
    .describe('Agents to switch to, in this order, when the executor reaches a usage limit.'),
  agents: z.record(z.string().regex(/\S/), AgentSettings).default({}),
  roundLimit: z.int().min(1).max(MAX_ROUND_LIMIT).default(10).describe('Unattended rounds before a Task pauses.'),
  parallelLimit: z
    .int()
    .min(1)
    .max(MAX_PARALLEL_SUBTASKS)
    .default(4)
    .describe('Subtasks of one Task that run at once.'),
  startupSeconds: z.int().min(1).max(3600).default(30).describe('How long an unrecognised startup may take.'),
  language: createNameSchema(languages)
    .default('en')
    .describe('The language of the role prompts, and of default titles.'),
  notifyCommand: z
    .strictObject({ command: Name, args: z.array(Argument).default([]) })
    .optional()
    .describe("Runs with a notification's title and text as its last two arguments."),
  reopenOnStart: z.boolean().default(false).describe('Reopens the Tasks that a reboot ended, when the server starts.'),
  origins: z.array(Origin).default([]).describe('More origins that the page may be served from, behind a proxy.'),
});
export type Settings = z.infer<typeof Settings>;

/** An agent, as it is offered to the user. */
export const AgentSummary = z.object({
  name: z.string(),
  label: z.string(),
  adapter: z.enum(adapterNames),
  command: z.string(),
  installed: z.boolean(),
  sandboxed: z.boolean().describe('Whether the commands that it runs are in a sandbox, as far as its arguments say.'),
  canPlan: z.boolean().describe('Whether it can be the planner.'),
  modelFields: z.array(z.enum(['model', 'effort'])).describe('What a Task can select for it.'),
  effortLevels: z.array(z.string()).describe('Common values. Its CLI and its model decide which are valid.'),
  installCommand: z.string().nullable(),
});
export type AgentSummary = z.infer<typeof AgentSummary>;
