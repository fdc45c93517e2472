/** The small schemas that requests share. */
import * as z from 'zod';
import { MAX_INSTRUCTION_BYTES, MAX_PAGE_SIZE, MAX_SUMMARY_BYTES, MAX_TITLE_LENGTH } from './limits.ts';
import { AppError } from './errors.ts';

/** Milliseconds since 1970. */
export const Time = z.number();

export const Path = z.string().min(1).max(4096);

const encoder = new TextEncoder();

/** Text of a limited size in UTF-8. Too much is an issue of the kind `too_big`, which becomes TOO_LARGE. */
const createTextSchema = (maximum: number) =>
  z.string().check(({ value, issues }) => {
    const size = encoder.encode(value).length;
    if (size <= maximum) return;
    const message = `is ${size} bytes, and the limit is ${maximum / 1024} KiB`;
    issues.push({ code: 'too_big', origin: 'string', maximum, input: value, message });
  });

export const LongText = createTextSchema(MAX_INSTRUCTION_BYTES);
export const Message = LongText.regex(/\S/, 'is empty');
export const Summary = createTextSchema(MAX_SUMMARY_BYTES);

export const toSingleLine = (value: string): string => value.replace(/[\s\p{Cc}]+/gu, ' ').trim();

export const Title = z
  .string()
  .overwrite(toSingleLine)
  .min(1, 'is empty')
  .max(MAX_TITLE_LENGTH, `is longer than ${MAX_TITLE_LENGTH} characters`);

/** The name of a branch or a remote, or a revision. Git decides whether it is valid. */
export const RefName = z
  .string()
  .trim()
  .min(1, 'is empty')
  .max(200, 'is longer than 200 characters')
  .regex(/^\P{Cc}*$/u, 'has a control character');

/** An id or a keyword, with case and surrounding whitespace normalized. */
export const NormalizedKeyword = z.string().trim().toLowerCase().max(200);

/** Lists run from newest to oldest. A page's `next` is the `before` of the following one. */
export const PageQuery = z.object({
  before: z.coerce.number<number>().int().optional(),
  limit: z.coerce.number<number>().int().min(1).max(MAX_PAGE_SIZE).default(50),
});

export const createPageSchema = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), next: z.number().nullable() });

/** In a result that spans machines. */
export const MissingMachines = z
  .array(z.string())
  .optional()
  .describe('The machines that did not answer. A list has their last known Tasks; other results omit them.');

export const EmptyObject = z.object({});

/** Converts a schema validation error to an `AppError` that names the first invalid field. */
export function toInvalidInputError({ issues: [issue] }: z.ZodError): AppError {
  const code = issue?.code === 'too_big' && issue.origin === 'string' ? 'TOO_LARGE' : 'INVALID_INPUT';
  return new AppError(code, issue && `${issue.path.join('.') || 'The input'}: ${issue.message}.`);
}
