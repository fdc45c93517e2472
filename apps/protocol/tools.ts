/** The agents' tools: one table, served as MCP and as shell commands, and checked by the server. */
import * as z from 'zod';
import { MAX_SUBTASKS, reportStatuses, slotNames, verdicts, type SlotName } from '#machines/vocabulary';
import { Message, Summary, NormalizedKeyword, Title } from './fields.ts';

interface Tool {
  description: string;
  slots: SlotName[];
  input: z.ZodObject<Record<string, z.ZodType>, z.core.$strict>;
}

const round = NormalizedKeyword.describe("The round's id, such as round-3 or subtask-2.round-1.");
const page = z.coerce.number<number>().int().min(1).default(1).describe('A long answer comes in pages.');
const revision = z.coerce
  .number<number>()
  .int()
  .optional()
  .describe('The Revision that you last saw. If it is given, the call is refused when the round has changed since.');

/** A shell passes every option as text. */
const wait = z
  .preprocess((value) => (value === 'true' || value === 'false' ? value === 'true' : value), z.boolean())
  .default(false)
  .describe(
    'Return only when you have something to do, with what you need for it. Otherwise end your turn after the call.',
  );

/** Models and people write `DONE`, `changes_requested` and `Changes requested` alike. */
function toKebabCase(word: unknown): unknown {
  if (typeof word !== 'string') return word;
  const lower = word.trim().toLowerCase();
  return lower.replace(/[\s_]+/g, '-');
}

const createKeywordSchema = <const Words extends readonly string[]>(words: Words) =>
  z.preprocess(toKebabCase, z.enum(words));

/** A shell passes a list as JSON text. Other text is left to fail validation. */
function parseJsonText(value: unknown): unknown {
  try {
    return typeof value === 'string' ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

const SubtaskRequest = z.strictObject({
  title: Title.describe('A few words.'),
  instruction: Message.describe('Self-contained, as for dispatch. Name the files that are its to change.'),
  executor: z.string().trim().min(1).optional().describe("An agent's name. By default, the Task's executor."),
});

export const tools = {
  dispatch: {
    description:
      'Open a round: send the executor one self-contained instruction. With wait, it returns the report, the check and the diff.',
    slots: ['planner'],
    input: z.strictObject({
      instruction: Message.describe('The goal, the scope, and the acceptance criteria with how to verify them.'),
      wait,
    }),
  },
  delegate: {
    description:
      'Open subtasks that run in parallel, each with its own executor and worktree. An approved one is merged into the working tree if the check passes on the result. With wait, it returns the first outcomes.',
    slots: ['planner'],
    input: z.strictObject({
      subtasks: z
        .preprocess(parseJsonText, z.array(SubtaskRequest).min(1).max(MAX_SUBTASKS))
        .describe('A list of { title, instruction, executor? }.'),
      wait,
    }),
  },
  review: {
    description: 'Give your verdict on a round that the executor reported as done. Look at its changes first.',
    slots: ['planner'],
    input: z
      .strictObject({
        round,
        verdict: createKeywordSchema(verdicts).describe(
          'approved or changes-requested; reviewing says that you have begun. The executor gets only next.',
        ),
        summary: Summary.default('').describe('What you checked, and what you found.'),
        next: Message.optional().describe(
          "The next round's self-contained instruction. If it is refused, the verdict is not recorded either.",
        ),
        wait,
        revision,
      })
      .refine(({ verdict, next }) => verdict !== 'reviewing' || next === undefined, {
        path: ['next'],
        error: 'needs the verdict approved or changes-requested',
      }),
  },
  cancel: {
    description:
      "End an open round without a verdict. This does not interrupt an executor that is already working. A subtask's round ends the subtask, and its executor.",
    slots: ['planner'],
    input: z.strictObject({ round, summary: Summary.default('').describe('Why.'), revision }),
  },
  finish: {
    description:
      "Tell Tandem that the user's request is complete. Call it once, when no work is left. Do not call it to ask the user something.",
    slots: ['planner'],
    input: z.strictObject({
      title: Title.describe('One line that names the result, as the title of a pull request does.'),
      summary: Summary.describe(
        'What was done, how it was verified, and what is left. It becomes the pull request, so cover earlier requests too.',
      ),
      round: round.optional().describe('The last round, if it still awaits your verdict. It is approved first.'),
    }),
  },
  undo: {
    description:
      "Reverse a finished round's changes in the working tree. Later edits stay. If they collide, nothing changes.",
    slots: ['planner'],
    input: z.strictObject({ round }),
  },
  report: {
    description:
      'Report on the round that you were given. Report done or failed once, as the last thing you do for it.',
    slots: ['executor'],
    input: z.strictObject({
      round,
      status: createKeywordSchema(reportStatuses).describe(
        'working is optional. done and failed end your part in the round.',
      ),
      summary: Summary.default('').describe('What you changed, how you verified it, and what is left or went wrong.'),
      revision,
    }),
  },
  ask: {
    description:
      'Ask for a decision or a fact that you need and cannot find yourself. Then end your turn: the answer arrives as a message, and the round goes on.',
    slots: ['executor'],
    input: z.strictObject({
      round,
      question: Summary.regex(/\S/, 'is empty').describe(
        'What you need to know, the options that you see, and which you recommend.',
      ),
    }),
  },
  answer: {
    description:
      "Answer the executor's open question; the same round goes on. If only the user can decide, ask them first.",
    slots: ['planner'],
    input: z.strictObject({
      round,
      text: Summary.regex(/\S/, 'is empty').describe('The answer. The executor sees none of this conversation.'),
      question: z.coerce
        .number<number>()
        .int()
        .min(1)
        .optional()
        .describe("The question's number. Give it, so that a late answer is not taken for the next question's."),
      wait,
    }),
  },
  status: {
    description: 'The current round with its report and any interruption, and the recent rounds. Do not poll it.',
    slots: ['planner', 'executor'],
    input: z.strictObject({ page }),
  },
  changes: {
    description:
      "A round's report, the result of the Project's check, and the exact diff of what changed during the round.",
    slots: ['planner', 'executor'],
    input: z.strictObject({
      round: round.optional().describe("The round's id. By default, the current round."),
      path: z.string().min(1).max(4096).optional().describe('Only the diff of this file or directory.'),
      scope: createKeywordSchema(['round', 'task'])
        .default('round')
        .describe("task gives the diff of all of the Task's work."),
      page,
    }),
  },
} satisfies Record<string, Tool>;

export type ToolName = keyof typeof tools;
export type ToolInput<Name extends ToolName> = z.output<(typeof tools)[Name]['input']>;

const toolNames = Object.keys(tools) as ToolName[];

/** Each slot sees only its own tools. Outside a Task all are listed, and each call says why it is refused. */
export const listTools = (slot: string | undefined): [string, Tool][] =>
  Object.entries<Tool>(tools).filter(([, { slots }]) => !slot || slots.some((name) => name === slot));

const Claims = z.object({
  task: z.string(),
  slot: z.enum(slotNames),
  session: z.string(),
  generation: z.coerce.number<string>(),
  secret: z.string(),
});

/** What `workspace-message` sends over the agents' socket, and what it saves when no server is there. */
export const AgentCall = z.object({
  claims: Claims,
  tool: z.enum(toolNames),
  input: z.unknown(),
  /** The `threadId` in the metadata of an MCP call. */
  thread: NormalizedKeyword.optional(),
  /** The id of the model's tool use, from the metadata of an MCP call. */
  toolUseId: z.string().optional(),
  /** The helper's `*_THREAD_ID` and `*_SESSION_ID` variables. The caller's adapter knows which names its Conversation. */
  idVariables: z.record(z.string(), NormalizedKeyword).optional(),
});
export type AgentCall = z.infer<typeof AgentCall>;
