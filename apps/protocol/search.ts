import * as z from 'zod';
import { MissingMachines, Time } from './fields.ts';
import { DEFAULT_SEARCH_RESULTS, MAX_PAGE_SIZE, MAX_TITLE_LENGTH } from './limits.ts';

export const SearchResult = z.object({
  taskId: z.string(),
  title: z.string(),
  projectId: z.string(),
  /** The kind of text that `snippet` is from. The user's first request is a `message`. */
  kind: z.enum(['title', 'message', 'instruction', 'question', 'answer', 'report', 'verdict', 'result', 'path']),
  round: z.string().nullable().describe('The round that the text belongs to.'),
  at: Time,
  snippet: z.string().describe('One line of plain text around the match.'),
  highlights: z
    .array(z.object({ start: z.number(), end: z.number() }))
    .describe('The matches in `snippet`, as ascending and disjoint ranges of UTF-16 code units.'),
  rank: z.number().describe('0: the id or the title matches. 1: one text has every word. 2: several texts do.'),
});
export type SearchResult = z.infer<typeof SearchResult>;

export const searchOperations = {
  search: {
    summary: 'The Tasks that have every word of `text`, each with its best match. By rank, then newest first.',
    input: z.object({
      text: z.string().trim().min(1, 'is empty').max(MAX_TITLE_LENGTH, `is longer than ${MAX_TITLE_LENGTH} characters`),
      limit: z.coerce.number<number>().int().min(1).max(MAX_PAGE_SIZE).default(DEFAULT_SEARCH_RESULTS),
    }),
    output: z.object({
      results: z.array(SearchResult),
      unindexedTaskCount: z
        .number()
        .describe('The older Tasks that are still being indexed, whose texts were not searched.'),
      missingMachines: MissingMachines,
    }),
  },
};
