import * as z from 'zod';
import { blockerCatalog, type BlockerCode } from '#machines/blocker-catalog';
import { errorCatalog, type ErrorCode } from '#machines/error-catalog';
import { actionNames, otherRemedies } from '#machines/user-actions';
import * as words from '#machines/vocabulary';
import { Time } from './fields.ts';
import type { PlannerInfo } from './planner.ts';
import { PullRequest } from './pull-request.ts';
import { Run, Shell } from './shell.ts';
import { KeptBranch, WorktreeWarning } from './worktree.ts';
import { UsageBySlot } from './usage.ts';

export const ErrorCodeName = z.enum(Object.keys(errorCatalog) as ErrorCode[]);
export const SlotName = z.enum(words.slotNames);

export const ScreenClassification = z.object({
  kind: z.enum(words.screenKinds),
  dialog: z.enum(words.dialogKinds).optional(),
  rule: z.string(),
  /** Set on a draft or an unknown screen while the CLI signals a turn. */
  duringTurn: z.literal(true).optional(),
  /** The CLI holds a prompt of the user's until its turn ends. */
  hasQueuedPrompt: z.literal(true).optional(),
  /** The agent has a background command, whose end starts a turn. */
  hasBackgroundCommand: z.literal(true).optional(),
});

/** A blocker of the Task. `reason` and `next` are the catalogue's English for `code`, filled in. */
export const BlockerView = z.object({
  code: z.enum(Object.keys(blockerCatalog) as BlockerCode[]),
  reason: z.string(),
  next: z.string(),
  since: Time,
  /** When a usage limit resets. */
  until: Time.nullable(),
  needsUser: z.boolean(),
  remedy: z.enum([...actionNames, ...otherRemedies]).nullable(),
  slot: SlotName.nullable(),
  delivery: z.string().nullable(),
  /** The id of the subtask that it is about. */
  subtask: z.string().nullable(),
  /** A particular cause, such as why a launch failed, a CLI's error message or an agent's last message. */
  detail: z.string().nullable(),
});
export type BlockerView = z.infer<typeof BlockerView>;

/** Whether the chart's preconditions allow an action now. Excludes disk checks, such as of a rollout file. */
export const Permission = z.discriminatedUnion('allowed', [
  /** `repeat` is the guard by which it would succeed and change nothing. */
  z.object({ allowed: z.literal(true), repeat: z.string().optional() }),
  z.object({ allowed: z.literal(false), code: ErrorCodeName, guard: z.string() }),
]);
export type Permission = z.infer<typeof Permission>;

export const Slot = z.object({
  /** The agent's name in the settings, or a Custom Terminal's command line. */
  agent: z.string(),
  label: z.string(),
  /** Null if the agent's own settings decide. */
  model: z.string().nullable(),
  effort: z.string().nullable(),
  state: z.enum(words.slotStates),
  /** Null unless the slot is live. */
  activity: z.enum(words.activities).nullable(),
  /** The current Session, or the last one, whose final screen can still be shown. */
  sessionId: z.string().nullable(),
  generation: z.number(),
  pid: z.number().nullable(),
  reading: ScreenClassification.nullable(),
  exit: z.object({ code: z.number().nullable(), signal: z.string().nullable() }).nullable(),
  /** Whether a Custom Prompt waits for the user to confirm that this terminal is ready. */
  promptWaiting: z.boolean(),
  markReady: Permission,
});
export type Slot = z.infer<typeof Slot>;

export const Delivery = z.object({
  id: z.string(),
  slot: SlotName,
  kind: z.enum(words.deliveryKinds),
  state: z.enum(words.deliveryStates),
  since: Time,
  round: z.string().nullable(),
  waitsFor: BlockerView.nullable(),
  uncertainty: z.enum(words.uncertainties).nullable(),
  /** An uncertain delivery, or a message that is offered again, is dismissed with `withdraw`. */
  actions: z.object({ sendNow: Permission, withdraw: Permission, resend: Permission }),
});
export type Delivery = z.infer<typeof Delivery>;

export const Planner = z.object({
  label: z.string(),
  resumeCommand: z.string().nullable().describe('Resumes a Conversation outside Tandem, followed by its id.'),
  homeVariable: z.string().nullable().describe('The variable that selects the directory of its records.'),
}) satisfies z.ZodType<PlannerInfo>;

export const DiffSize = z.object({ fileCount: z.number(), additions: z.number(), deletions: z.number() });
export type DiffSize = z.infer<typeof DiffSize>;

export const Subtask = z.object({
  id: z.string().describe('The id of its Task, which exists once the subtask has started.'),
  name: z.string().describe('`subtask-N`, with N from 1.'),
  title: z.string(),
  status: z.enum(words.subtaskStatuses),
  executor: z.string(),
  round: z.string().describe('Its current round, as the parent names it: `subtask-N.round-M`.'),
  needsUser: z.boolean(),
  undone: z.boolean().describe('Whether Undo has reversed its integration, and no Redo has followed.'),
  failure: z
    .object({ code: ErrorCodeName, detail: z.string().nullable() })
    .nullable()
    .describe("Why it was rejected or could not start. `detail` has the conflicting files or the check's output."),
});
export type Subtask = z.infer<typeof Subtask>;

export const Task = z.object({
  id: z.string(),
  /** Orders Tasks by creation. */
  position: z.number(),
  /** Increases with every change, so that a client can discard stale updates. */
  version: z.number(),
  title: z.string(),
  mode: z.enum(words.taskModes),
  parentId: z.string().nullable().describe('The Task that delegated it, if it is a subtask.'),
  subtasks: z.array(Subtask),
  projectId: z.string(),
  machine: z.string().nullable().describe('The machine that it runs on. Null for that of this server.'),
  unreachable: z
    .object({ lastContactAt: Time })
    .nullable()
    .describe('Set while its machine is unreachable. The other fields are then as of `lastContactAt`.'),
  forwardedPort: z.number().nullable().describe('The port on 127.0.0.1 that leads to `port` on its `machine`.'),
  cwd: z.string().describe('Its working directory, where its agents and shells start.'),
  rootDirectory: z.string().describe("The root of its working tree. A diff's paths are relative to it."),
  subdirectory: z.string().nullable().describe('`cwd` relative to `rootDirectory`. Null if they are the same.'),
  worktree: z.object({ path: z.string(), branch: z.string(), base: z.string() }).nullable(),
  worktreeWarnings: z.array(WorktreeWarning),
  port: z
    .number()
    .nullable()
    .describe('Its `TANDEM_PORT`. An imported or upgraded Task gets one with its next process.'),
  /** The branch that still holds its unmerged commits, after its worktree was removed. */
  keptBranch: KeptBranch.nullable(),
  /** Its latest Merge, until the next round or commit. */
  merged: z.object({ base: z.string(), commit: z.string() }).nullable(),
  pullRequest: PullRequest.nullable(),
  createdAt: Time,
  state: z.enum(words.taskStates),
  status: z.enum(words.taskStatuses),
  phase: z.enum(words.phases),
  /** In the phase `working`: who works, on what, and since when. `slot` is null for Tandem's own work. */
  work: z
    .object({ slot: SlotName.nullable(), on: z.enum(words.workKinds), description: z.string(), since: Time })
    .nullable(),
  /** When the agents last stopped or finished. Null while they have a request, and if they never had one. */
  stoppedAt: Time.nullable(),
  /** The usage limit that an agent has reached. `resetsAt` is null if its CLI gave no time. */
  limit: z.object({ slot: SlotName, resetsAt: Time.nullable() }).nullable(),
  /** The end of the planner's last turn. */
  lastMessage: z.string().nullable(),
  /** What the planner passed to `finish`, and the last check's outcome. Null again after the next prompt. */
  result: z
    .object({ title: z.string(), summary: z.string(), check: z.enum(words.checkOutcomes).nullable() })
    .nullable(),
  diffSize: DiffSize.nullable().describe(
    'All of its work, as measured after its last round, Git action or stop of its agents. Null if it changed no file.',
  ),
  revision: z.number(),
  approveRounds: z.boolean().describe("The Task's own setting. Its Project's `approveRounds` applies too."),
  conversation: z.object({
    state: z.enum(words.conversationStates),
    id: z.string().nullable(),
    /** The Conversation that caused a conflict. */
    other: z.string().nullable(),
    /** Why it is unavailable: the rollout file's validation result, or that there is no candidate. */
    because: z.enum([...words.recordVerdicts, 'taken', 'noEvidence']).nullable(),
    /** The directory of `other`, or of the Conversation that could not be bound, if it is not the Task's. */
    otherDirectory: z.string().nullable(),
    /** The Task that holds `other`, or the Conversation that could not be bound. */
    otherTaskId: z.string().nullable().default(null),
    attested: z.boolean(),
  }),
  /** Null for a Custom Terminals Task. */
  planner: Planner.nullable(),
  slots: z.partialRecord(SlotName, Slot),
  shells: z.array(Shell),
  run: Run.nullable().describe("The latest start of its Project's run command, until Close."),
  round: z
    .object({
      id: z.string(),
      status: z.enum(words.roundStatuses),
      delivery: z.enum(words.deliveryStates).nullable(),
      interrupted: z.boolean(),
      question: z.string().nullable().describe("The executor's open question."),
      questionCount: z.number(),
      awaitsApproval: z.boolean(),
      check: z.enum([...words.checkOutcomes, 'running']).nullable(),
    })
    .nullable(),
  /** Over all Sessions of each slot. Null for a Custom Terminals Task. */
  usage: UsageBySlot.nullable(),
  paused: z.enum(['byUser', 'byRoundLimit']).nullable(),
  /** Those that wait, and the latest that have ended. Oldest first. */
  deliveries: z.array(Delivery),
  /** The first of `concerns`, or `ready` when there are none, whose `reason` describes the phase. */
  why: BlockerView,
  concerns: z.array(BlockerView),
  needsUser: z.boolean(),
  /** How to offer Reopen: not at all, in one click, under its other label, or through the UUID dialog. */
  recovery: z.enum(['reopen', 'recoverExecutor', 'askForConversation']).nullable(),
  actions: z.record(z.enum(actionNames), Permission),
});
export type Task = z.infer<typeof Task>;

export const TimelineEvent = z.object({
  sequence: z.number(),
  at: Time,
  type: z.enum(words.timelineTypes),
  by: z.enum(words.initiators),
  slot: SlotName.optional(),
  agent: z.string().optional(),
  round: z.string().optional(),
  revision: z.number().optional(),
  status: z.enum(words.roundStatuses).optional(),
  /** Whole: an instruction, a summary, a message, a title, or why a launch failed. */
  text: z.string().optional(),
  /** The delivery of `text` was withdrawn before it was typed. */
  withdrawn: z.boolean().optional(),
  conversation: z.string().optional(),
  otherConversation: z.string().optional(),
  exit: Slot.shape.exit.unwrap().optional(),
  check: z.enum(words.checkOutcomes).optional(),
  refusal: ErrorCodeName.optional(),
  /** The question's number in its round, from 1. */
  question: z.number().optional(),
  action: z.enum(words.gitActions).optional(),
  /** The name of a subtask. */
  subtask: z.string().optional(),
});
export type TimelineEvent = z.infer<typeof TimelineEvent>;

const Statement = z.object({
  status: z.enum(words.roundStatuses),
  summary: z.string(),
  by: z.enum(words.initiators),
  at: Time,
});

const Question = z.object({
  text: z.string(),
  at: Time,
  /** Oldest first. The user can answer after the planner. A `withdrawn` answer was never typed. */
  answers: z.array(z.object({ text: z.string(), by: z.enum(words.initiators), at: Time, withdrawn: z.boolean() })),
});

export const Round = z.object({
  id: z.string(),
  status: z.enum(words.roundStatuses),
  openedAt: Time,
  /** An imported round has only a summary of it, or nothing. */
  instruction: z.string().nullable(),
  /** The planner's text, if the user edited it into `instruction`. */
  originalInstruction: z.string().nullable(),
  /** Null if the instruction needed none. `withheld` is not accepted: yet, or because the round ended first. */
  approval: z.enum(['withheld', 'accepted']).nullable(),
  questions: z.array(Question),
  /** What the user did in the executor's terminal during the round. */
  userInputs: z.array(z.enum(words.userInputs)),
  interrupted: z.boolean(),
  /** Whether Undo has reversed its changes, and no Redo has followed. */
  undone: z.boolean(),
  /** The executor's latest report. */
  report: Statement.nullable(),
  /** The verdict or the cancellation. */
  verdict: Statement.nullable(),
});
export type Round = z.infer<typeof Round>;

export const RoundWithUsage = Round.extend({ usage: UsageBySlot });
export type RoundWithUsage = z.infer<typeof RoundWithUsage>;
