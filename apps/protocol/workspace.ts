import * as z from 'zod';
import { Machine } from './machine.ts';
import { Project } from './project.ts';
import { Task } from './task.ts';

/** A live Session in the Session Host that no stored Task references. */
export const Orphan = z.object({ sessionId: z.string(), cwd: z.string(), pid: z.number() });
export type Orphan = z.infer<typeof Orphan>;

export const ServerInfo = z.object({
  version: z.string(),
  pid: z.number(),
  home: z.string(),
  host: z.object({ state: z.enum(['running', 'stopped', 'incompatible', 'unresponsive']), pid: z.number().nullable() }),
  /** The disk is full, and events are queued until writes succeed. Until then, Tasks may be shown out of date. */
  stalled: z.boolean(),
  orphans: z.array(Orphan),
  /** Tasks whose record can't be read. They are kept, and listed nowhere else. */
  unreadable: z.array(z.object({ id: z.string(), title: z.string(), projectId: z.string() })),
});
export type ServerInfo = z.infer<typeof ServerInfo>;

/** The WebSocket that pushes every change. A browser offers the subprotocols `tandem` and `bearer.<token>`. */
export const Push = z.discriminatedUnion('type', [
  /** Always first. `tasks` holds the open ones; closed and archived Tasks are listed by page. */
  z.object({
    type: z.literal('hello'),
    server: ServerInfo,
    projects: z.array(Project),
    tasks: z.array(Task),
    machines: z.array(Machine),
  }),
  /** A machine's status or step has changed. The Tasks that it affects follow, in `task` pushes. */
  z.object({ type: z.literal('machines'), machines: z.array(Machine) }),
  z.object({ type: z.literal('server'), server: ServerInfo }),
  z.object({ type: z.literal('projects'), projects: z.array(Project) }),
  /** `config.json` has changed. */
  z.object({ type: z.literal('settings') }),
  /** `timeline` says whether the change added to the Task's Timeline. */
  z.object({ type: z.literal('task'), task: Task, timeline: z.boolean() }),
  z.object({ type: z.literal('taskDeleted'), id: z.string() }),
  /** An agent of the Task has reported usage or quota. The Task's new totals precede it, in a `task` push. */
  z.object({ type: z.literal('usage'), id: z.string() }),
  /** The Task's working tree has changed. */
  z.object({ type: z.literal('files'), id: z.string() }),
]);
export type Push = z.infer<typeof Push>;
