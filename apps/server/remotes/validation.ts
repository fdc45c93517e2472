/** All that a remote machine sends is untrusted, and passes through a schema here. */
import type * as z from 'zod';
import { AppError } from '#protocol/errors';

/** A path can hold keys that the remote machine chose. */
const MAX_CAUSE_LENGTH = 200;

export const createInvalidReplyError = (machine: string, cause: string) =>
  new AppError(
    'MACHINE_REPLY_INVALID',
    `${machine} sent an invalid reply: ${cause.slice(0, MAX_CAUSE_LENGTH).toWellFormed()}.`,
  );

/** The error never quotes `text`, which can hold the machine's token. */
export function parseJson<Schema extends z.ZodType>(machine: string, schema: Schema, text: string): z.output<Schema> {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw createInvalidReplyError(machine, 'it is not JSON');
  }
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [issue] = error.issues;
  throw createInvalidReplyError(machine, `${issue?.path.join('.') || 'the value'}: ${issue?.message}`);
}
