/** What each operation in `routes.ts` takes and gives. The OpenAPI document is generated from this table. */
import * as z from 'zod';
import { verdicts } from '#machines/vocabulary';
import type { ActionOperationId } from './action-routes.ts';
import { conversationOperations } from './conversations.ts';
import { Diagnosis } from './doctor.ts';
import {
  LongText,
  Message,
  MissingMachines,
  EmptyObject,
  createPageSchema,
  PageQuery,
  Path,
  RefName,
  Summary,
  Title,
  NormalizedKeyword,
} from './fields.ts';
import { importOperations } from './import.ts';
import { SlotEvidence, Inspection, InspectionQuery, LogEntry, LogQuery, Startup, TaskLog } from './inspector.ts';
import { MAX_IMAGE_BYTES } from './limits.ts';
import { machineOperations } from './machine.ts';
import { ModelValue } from './model.ts';
import { notificationOperations } from './notifications.ts';
import { CustomPrompt, DirectoryEntry, Project, ProjectSettings } from './project.ts';
import { pullRequestOperations } from './pull-request.ts';
import { reviewOperations } from './review.ts';
import type { OperationId } from './routes.ts';
import { searchOperations } from './search.ts';
import { AgentSummary, Settings } from './settings.ts';
import { createShellOperations } from './shell.ts';
import { ErrorCodeName, RoundWithUsage, Task, TimelineEvent } from './task.ts';
import { taskActions } from './task-actions.ts';
import { undoOperations } from './undo.ts';
import { usageOperations } from './usage.ts';
import { ServerInfo } from './workspace.ts';

const Color = z.string().regex(/^#[\da-f]{6}$/i, 'is not a colour such as #1c1d22');

export interface Operation {
  summary: string;
  /** A GET's query, and otherwise the JSON body. */
  input?: z.ZodType;
  output: z.ZodType;
}

const Text = z.object({ text: z.string() });
const Tasks = z.object({ tasks: z.array(Task) });
const Revision = z.number().int().optional();

const defineTaskAction = (summary: string) => ({ summary, output: Task });

const simpleActionOperations = Object.fromEntries(
  taskActions.map(({ operationId, summary }) => [operationId, defineTaskAction(summary)]),
) as Record<ActionOperationId, ReturnType<typeof defineTaskAction>>;

const ExecutorOverride = NormalizedKeyword.optional().describe("The agent to launch in place of the Task's executor.");

export const NewTask = z.object({
  /** A Project's id, or the path of a directory in its repository, which is then the working directory. */
  project: Path,
  /** The working directory, relative to the repository's root. `conversation` overrides it with its own. */
  subdirectory: Path.optional(),
  title: Title.optional(),
  /** The agent that plans and reviews. A Task's planner never changes. */
  planner: NormalizedKeyword.optional(),
  executor: NormalizedKeyword.optional(),
  plannerModel: ModelValue.optional(),
  plannerEffort: ModelValue.optional(),
  executorModel: ModelValue.optional(),
  executorEffort: ModelValue.optional(),
  /** The first request, sent to the planner once it has started. */
  prompt: Message.optional(),
  /** The UUID of an existing Conversation to go on with. */
  conversation: NormalizedKeyword.optional(),
  worktree: z.boolean().default(false),
  /** The branch, tag or commit that the worktree starts from. It implies `worktree`. */
  base: RefName.optional(),
  /** The name of the worktree's new branch. It implies `worktree`. */
  branch: RefName.optional(),
  /** Each instruction waits for the user's approval. */
  approveRounds: z.boolean().optional(),
  /** Two command lines make a Custom Terminals Task. An empty one means the user's shell. */
  custom: z.array(z.string().trim().max(8192)).length(2, 'takes exactly two commands').optional(),
  /** Without it, a Custom Task takes its Project's. */
  customPrompt: CustomPrompt.optional(),
});
export type NewTask = z.infer<typeof NewTask>;

export const TaskQuery = PageQuery.extend({
  project: z.string().optional(),
  /** Part of a title, or the start of a Task's or a Conversation's id. */
  search: z.string().trim().max(200).optional(),
  show: z.enum(['unarchived', 'open', 'closed', 'archived', 'all']).default('unarchived'),
});
export type TaskQuery = z.infer<typeof TaskQuery>;

export const operations = {
  login: {
    summary: "Swap a link's single-use code for the token. The only operation that needs no token.",
    input: z.object({ code: z.string().max(200) }),
    output: z.object({ token: z.string() }),
  },
  linkCreate: {
    summary: 'Make a link that opens the workspace once',
    input: z.object({ project: z.string().optional(), task: z.string().optional() }),
    output: z.object({ url: z.string(), link: z.string() }),
  },
  tokenRotate: {
    summary: 'Replace the token, and disconnect every client that holds the old one',
    output: z.object({ token: z.string() }),
  },
  serverGet: { summary: 'The server, its Session Host, and what needs looking at', output: ServerInfo },
  serverStop: {
    summary: 'Stop the server. With `all`, first close every Task and stop the Session Host.',
    input: z.object({ all: z.boolean().default(false) }),
    output: EmptyObject,
  },
  settingsGet: { summary: 'Read config.json', output: Settings },
  settingsSave: { summary: 'Write config.json', input: Settings, output: Settings },
  agentList: {
    summary: 'The agents, and the planner and the executor that a new Task gets',
    input: z.object({ project: z.string().optional() }),
    output: z.object({
      agents: z.array(AgentSummary),
      defaultPlanner: z.string(),
      defaultExecutor: z.string().nullable(),
    }),
  },
  doctor: { summary: 'Check what Tandem needs on this machine, with a remedy for each problem', output: Diagnosis },
  ...usageOperations,
  ...machineOperations,
  ...searchOperations,
  ...notificationOperations,

  demoStart: {
    ...defineTaskAction('Start a Task with scripted agents, in a new sample repository'),
    input: z.object({ language: Settings.shape.language.unwrap().optional() }),
  },
  ...importOperations,

  folderList: {
    summary: 'The folders in a folder, by default the home folder',
    input: z.object({ path: Path.default('~') }),
    output: DirectoryEntry,
  },
  projectList: { summary: 'The Projects', output: z.object({ projects: z.array(Project) }) },
  projectOpen: {
    summary: "Add a folder's repository as a Project. Its agents get `environment` from now on.",
    input: z.object({
      path: Path,
      environment: z.record(z.string(), z.string()).optional(),
      initialize: z.boolean().optional().describe('Runs `git init` first, if `path` is in no repository.'),
    }),
    output: Project,
  },
  projectRelocate: {
    summary: 'Follow a repository that has moved, with its Tasks, worktrees and Conversations',
    input: z.object({ project: Path.describe("The Project's id, or its old path."), path: Path }),
    output: z.object({
      project: Project,
      closedTasks: z.array(z.string()).describe('The ids of the Tasks that still ran at the old path.'),
      unlinkedWorktrees: z.array(z.string()).describe('The worktrees of which the repository has no record.'),
    }),
  },
  ...conversationOperations,
  projectUpdate: { summary: "Change a Project's settings", input: ProjectSettings.partial(), output: Project },
  projectRemove: { summary: 'Hide a Project. Its Tasks come back when it is added again.', output: EmptyObject },
  projectCloseAll: { summary: "Close each of a Project's open Tasks", output: Tasks },

  workspaceTaskList: {
    summary: 'Tasks, newest first',
    input: TaskQuery,
    output: createPageSchema(Task).extend({ missingMachines: MissingMachines }),
  },
  workspaceTaskIdList: {
    summary: "The id of every Task on one machine. Another machine's server routes requests by them.",
    output: z.object({ tasks: z.array(z.object({ taskId: z.string() })) }),
  },
  workspaceTaskCreate: {
    summary: 'Start a Task. It answers at once, without waiting for startup.',
    input: NewTask,
    output: Task,
  },
  workspaceTaskResumeAll: {
    summary: 'Reopen every open Task that has lost a terminal, as after a reboot',
    output: Tasks.extend({
      refused: z.array(z.object({ id: z.string(), code: ErrorCodeName, message: z.string() })),
      missingMachines: MissingMachines,
    }),
  },
  workspaceTaskGet: defineTaskAction('A Task, by its id or a unique prefix of it'),
  workspaceTaskRename: { ...defineTaskAction('Rename a Task'), input: z.object({ title: Title }) },
  workspaceTaskDelete: defineTaskAction("Delete an archived Task's records"),
  ...simpleActionOperations,
  workspaceTaskResume: {
    ...defineTaskAction('Reopen a Task, or recover its executor'),
    input: z.object({ conversation: NormalizedKeyword.optional(), executor: ExecutorOverride }),
  },
  workspaceTaskRestart: {
    ...simpleActionOperations.workspaceTaskRestart,
    input: z.object({ executor: ExecutorOverride }),
  },
  workspaceTaskSay: { ...defineTaskAction('Queue a message to the planner'), input: z.object({ text: Message }) },
  workspaceTaskReplaceExecutor: {
    ...defineTaskAction('Replace the executor with a fresh one, of the same agent or another'),
    input: z.object({ agent: NormalizedKeyword.optional() }),
  },
  workspaceTaskConfirmConversation: {
    ...defineTaskAction('Record that the user has seen the saved Conversation in this Session'),
    input: z.object({ conversation: NormalizedKeyword, sessionId: z.string(), generation: z.number().int() }),
  },
  workspaceTaskTimeline: {
    summary: "A Task's Timeline, newest first",
    input: PageQuery,
    output: createPageSchema(TimelineEvent),
  },
  workspaceTaskSaveImage: {
    summary: 'Keep a pasted image with the Task, and give a path to hand to an agent',
    input: z.object({
      type: z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp']),
      base64: z.string().max(Math.ceil(MAX_IMAGE_BYTES / 3) * 4, `is larger than ${MAX_IMAGE_BYTES / 2 ** 20} MiB`),
    }),
    output: z.object({ path: z.string() }),
  },

  roundList: { summary: "A Task's rounds, newest first", input: PageQuery, output: createPageSchema(RoundWithUsage) },
  roundReview: {
    ...defineTaskAction("Give the user's verdict on a round"),
    input: z.object({ verdict: z.enum(verdicts), summary: Summary.default(''), revision: Revision }),
  },
  roundCancel: {
    ...defineTaskAction('Cancel a round'),
    input: z.object({ summary: Summary.default(''), revision: Revision }),
  },
  roundAnswer: {
    ...defineTaskAction(
      "Answer the executor's question. If the round has left the executor, the planner gets the answer.",
    ),
    input: z.object({
      text: Summary.regex(/\S/, 'is empty'),
      question: z.number().int().min(1).optional().describe('Its number in the round. By default, the latest.'),
    }),
  },
  roundAccept: {
    ...defineTaskAction('Send an instruction that awaits approval, or `instruction` in its place'),
    input: z.object({ instruction: Message.optional() }),
  },
  roundReject: {
    ...defineTaskAction('Reject an instruction that awaits approval, which cancels its round'),
    input: z.object({ note: Summary.default('') }),
  },
  workspaceTaskSetApproval: {
    ...defineTaskAction("Set whether each later instruction waits for the user's approval"),
    input: z.object({ enabled: z.boolean() }),
  },
  ...reviewOperations,
  ...undoOperations,
  ...pullRequestOperations,

  terminalColorsSave: {
    summary: 'Set the colours that a program is told when it asks its terminal',
    input: z.object({ foreground: Color, background: Color }),
    output: EmptyObject,
  },
  slotScreen: { summary: "A terminal's screen, as text", output: Text },
  slotKeys: { ...defineTaskAction('Send raw input, as the user'), input: z.object({ text: LongText }) },
  slotMarkReady: defineTaskAction('Say that a terminal whose screen is not recognised is at its prompt'),
  slotPromptGet: { summary: "A Custom Terminal's Custom Prompt", output: Text },
  slotPromptSend: defineTaskAction('Confirm that a Custom Terminal is ready, and send it its Custom Prompt'),

  ...createShellOperations(Task),

  deliveryText: { summary: "A delivery's text", output: Text },
  deliverySendNow: defineTaskAction('Send a waiting delivery without waiting for an idle prompt'),
  deliveryWithdraw: defineTaskAction(
    'Withdraw a waiting delivery, or dismiss an uncertain one. Withdrawing an instruction cancels its round.',
  ),
  deliveryResend: defineTaskAction('Send a delivery again'),

  workspaceTaskInspect: {
    summary: "A Task's actors, now or as an entry of its log left them",
    input: InspectionQuery,
    output: Inspection,
  },
  workspaceTaskLog: {
    summary: "The events that a Task's charts were given, newest first",
    input: LogQuery,
    output: createPageSchema(LogEntry),
  },
  workspaceTaskExport: { summary: "A Task's whole log, without any text, for `tandem replay`", output: TaskLog },
  slotStartup: { summary: "The milestones of a slot's latest startup", output: Startup },
  slotEvidence: {
    summary: "A terminal's screen, and what each of its adapter's rules makes of it",
    output: SlotEvidence,
  },

  orphanScreen: { summary: "An orphaned Session's screen, as text", output: Text },
  orphanEnd: { summary: 'End an orphaned Session', output: ServerInfo },
  orphanDismiss: { summary: 'Leave an orphaned Session running, and stop it from blocking Reopen', output: ServerInfo },
} satisfies Record<OperationId, Operation>;
