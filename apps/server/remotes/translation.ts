/**
 * Converts a remote server's validated data to what this server's clients see. It follows the schema, so it covers each
 * operation that has Tasks or Projects in its result, and leaves free-form data such as a log unchanged.
 */
import * as z from 'zod';
import { Project } from '#protocol/project';
import { Task } from '#protocol/task';
import { Quota, UsageReport } from '#protocol/usage';
import { qualifyProjectId } from './project-ids.ts';
import { createInvalidReplyError } from './validation.ts';

/** All ids have one length, so that none can be a prefix of another machine's. */
const ID_PATTERN = /^[\da-f]{12}$/;

export interface TranslationContext {
  machine: string;
  /** Records that `machine` has the Task. Returns false if this server or another machine has it. */
  claimTask: (id: string) => boolean;
  /** Adds the state of the link to a translated Task. */
  presentTask: (task: Task) => Task;
}

type Fields = Record<string, unknown>;

/** `describe` copies a schema, and keeps its definition. */
const isSchema = (schema: z.ZodType, expected: z.ZodType) => schema.def === expected.def;

const listReferencedTaskIds = ({ id, parentId, subtasks }: Task) => [
  id,
  ...(parentId === null ? [] : [parentId]),
  ...subtasks.map((subtask) => subtask.id),
];

/** A terminal is routed by its Session's id, which starts with its Task's. */
function hasOwnSessions({ id, slots, shells, run }: Task): boolean {
  const sessionIds = [...Object.values(slots), ...shells, run].flatMap((owner) => owner?.sessionId ?? []);
  return sessionIds.every((sessionId) => sessionId.startsWith(`${id}-`) && /^[\w-]+$/.test(sessionId));
}

/** Returns undefined if `fields` refers to a Task that the machine does not own. */
function translateObject(context: TranslationContext, schema: z.ZodObject, fields: Fields): Fields | undefined {
  const { machine } = context;
  const checkId = (id: unknown) => {
    if (typeof id === 'string' && ID_PATTERN.test(id)) return id;
    throw createInvalidReplyError(machine, 'an id is not 12 hexadecimal digits');
  };
  const claimTask = (id: unknown) => context.claimTask(checkId(id));

  const result = { ...fields };
  for (const [key, fieldSchema] of Object.entries<z.ZodType>(schema.shape)) {
    if (fields[key] === undefined) continue;
    result[key] = translate(context, fieldSchema, fields[key]);
    if (result[key] === undefined) return undefined;
  }
  // The page renders these as links.
  if (typeof result.url === 'string' && !/^https?:\/\//i.test(result.url)) result.url = null;
  if (typeof result.projectId === 'string') result.projectId = qualifyProjectId(checkId(result.projectId), machine);

  if (isSchema(schema, Task)) {
    const task = result as Task;
    const isOwned = hasOwnSessions(task) && listReferencedTaskIds(task).every(claimTask);
    return isOwned ? context.presentTask({ ...task, machine, unreachable: null, forwardedPort: null }) : undefined;
  }
  if (isSchema(schema, Project) || isSchema(schema, UsageReport.shape.projects.element))
    return { ...result, machine, id: qualifyProjectId(checkId(result.id), machine) };
  if (isSchema(schema, Quota)) return { ...result, machine };

  const taskId = result.taskId ?? ('projectId' in result ? result.id : undefined);
  return taskId === undefined || claimTask(taskId) ? result : undefined;
}

/** An array omits its elements that refer to a Task which the machine does not own. Elsewhere the result is undefined. */
export function translate<Value>(context: TranslationContext, schema: z.ZodType, value: Value): Value | undefined {
  if (value === null || typeof value !== 'object') return value;
  if (schema instanceof z.ZodNullable || schema instanceof z.ZodOptional || schema instanceof z.ZodDefault)
    return translate(context, schema.unwrap() as z.ZodType, value);
  if (schema instanceof z.ZodArray) {
    const elements = (value as unknown[]).map((element) => translate(context, schema.element as z.ZodType, element));
    return elements.filter((element) => element !== undefined) as Value;
  }
  return schema instanceof z.ZodObject ? (translateObject(context, schema, value as Fields) as Value) : value;
}
