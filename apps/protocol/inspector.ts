/** What the inspector reads of a Task: its log, its actors at any entry, and the evidence about its terminals. */
import * as z from 'zod';
import { TaskEvent } from '#machines/events';
import type { TransitionRecord, PreconditionResult } from '#machines/engine/step';
import type { System } from '#machines/engine/system';
import * as words from '#machines/vocabulary';
import { PageQuery, Time } from './fields.ts';
import { Screen } from './screen.ts';
import { Permission, ScreenClassification, ErrorCodeName, SlotName } from './task.ts';

/** Checks and documents a shape that the charts define more exactly than a schema can. */
const castSchema = <Exact>(schema: z.ZodType) => schema as z.ZodType<Exact, Exact>;

const StateValue = z.union([z.string(), z.record(z.string(), z.unknown())]);

const Actors = castSchema<System>(
  z.object({
    actors: z.record(
      z.string(),
      z.object({
        chart: z.enum(['task', 'slot', 'session', 'conversation', 'round', 'delivery', 'subtask']),
        value: StateValue,
        context: z.record(z.string(), z.unknown()),
        since: z.record(z.string(), Time),
      }),
    ),
    timers: z.array(z.object({ actor: z.string(), name: z.string(), due: Time })),
  }),
);

export const LogEntry = z.object({
  sequence: z.number(),
  at: Time,
  event: TaskEvent,
  /** Set on an entry that was logged in an earlier storage format. */
  format: z.literal(1).optional(),
  /** The precondition that stopped the event. Without `refusal`, the event was ignored as a duplicate. */
  ruling: castSchema<PreconditionResult>(
    z.object({ refusal: ErrorCodeName.optional(), guard: z.string(), actor: z.string(), transition: z.string() }),
  ).nullable(),
  reactions: z.array(
    castSchema<TransitionRecord>(
      z.object({
        actor: z.string(),
        event: z.string(),
        from: StateValue.optional(),
        to: StateValue,
        transitions: z.array(z.string()),
      }),
    ),
  ),
});
export type LogEntry = z.infer<typeof LogEntry>;

export const LogQuery = PageQuery.extend({
  show: z.enum(['all', 'refusals', 'restarts', 'user', 'agents', 'screens', 'deadlines']).default('all'),
  /** An actor's address, such as `slot:planner`: only the entries that it reacted to, or refused. */
  actor: z.string().max(200).optional(),
});
export type LogQuery = z.infer<typeof LogQuery>;

export const InspectionQuery = z.object({
  /** An entry of the log. Without it, the present. */
  sequence: z.coerce.number<number>().int().optional(),
});

export const Inspection = z.object({
  system: Actors,
  /** The entry that was asked for. */
  entry: LogEntry.nullable(),
  /** For each actor, the fields of its context that this entry changed. */
  changed: z.record(z.string(), z.array(z.string())),
  /** The sequence numbers of the log's oldest and newest entries. */
  first: z.number(),
  last: z.number(),
  /** For each actor, the transitions that last changed its state, unless the log no longer goes back that far. */
  lastMoves: z.record(z.string(), z.array(z.string())),
  /** The precondition result for each agent's tools. */
  tools: z.array(z.object({ slot: SlotName, tool: z.string(), permission: Permission })),
});
export type Inspection = z.infer<typeof Inspection>;

export const Milestone = z.object({
  /** The sequence number of its log entry. */
  sequence: z.number(),
  at: Time,
  type: z.enum([
    'launch',
    'started',
    'startedWithRole',
    'output',
    'screen',
    'roleTyping',
    'roleSubmitted',
    'roleUncertain',
    'overdue',
    'markedReady',
    'serverRestarted',
    'ready',
    'failed',
    'exited',
    'stopped',
  ]),
  reading: ScreenClassification.optional(),
});
export type Milestone = z.infer<typeof Milestone>;

export const Startup = z.object({
  /** Empty when nothing was launched, or when the log no longer goes back to the launch. */
  milestones: z.array(Milestone),
  /** How many earlier screens were left out, in a startup that went through very many. */
  omitted: z.number(),
  finished: z.boolean(),
  /** When it becomes overdue, while that clock runs. */
  deadline: Time.nullable(),
});
export type Startup = z.infer<typeof Startup>;

export const SlotEvidence = z.object({
  at: Time,
  /** Null when the Session Host holds no screen for the slot. */
  screen: Screen.nullable(),
  /** In the order in which they are tried. The first with evidence decides. */
  rules: z.array(
    z.object({
      name: z.string(),
      kind: z.enum(words.screenKinds),
      dialog: z.enum(words.dialogKinds).optional(),
      looksFor: z.string(),
      evidence: z.string().nullable(),
    }),
  ),
});
export type SlotEvidence = z.infer<typeof SlotEvidence>;

/** A Task's log as a file. Texts are replaced by ids. */
export const TaskLog = z.object({
  format: z.literal('tandem-task-log'),
  version: z.literal(2),
  /** The version of Tandem that wrote it. */
  tandem: z.string(),
  start: Actors,
  entries: z.array(
    LogEntry.pick({ sequence: true, at: true, event: true, format: true }).extend({
      /** The ids of the precondition that stopped the event and of the transitions that it caused. */
      transitions: z.array(z.string()),
    }),
  ),
  end: Actors,
});
export type TaskLog = z.infer<typeof TaskLog>;
