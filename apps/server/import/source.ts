/** Reads the Task files of coordinate-agents 3.0, without modifying them. */
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { isUuid, roundStatuses } from '#machines/vocabulary';
import { Title, NormalizedKeyword } from '#protocol/fields';

/** coordinate-agents archives older events in separate files, so a real Task file is far below this limit. */
const MAX_FILE_BYTES = 32 * 2 ** 20;

/** Each page holds many events, so this limit exceeds the Timeline's retention limit. */
const MAX_HISTORY_PAGES = 10_000;

const Timestamp = z.iso.datetime({ offset: true }).transform((time) => Date.parse(time));
const Uuid = NormalizedKeyword.refine(isUuid, 'is not a UUID');
const RoundId = NormalizedKeyword.regex(/^round-[\w-]{1,128}$/, 'is not the id of a round');
const Status = z.enum(['IDLE', ...roundStatuses]);
const Revision = z.int().min(0);

const Event = z.object({
  roundId: RoundId.nullish(),
  revision: Revision,
  timestamp: Timestamp,
  agent: z.string().nullish(),
  status: Status,
  summary: z.string().nullish(),
});
export type SourceEvent = z.infer<typeof Event>;

const SourceTask = z.object({
  schemaVersion: z.literal(1, 'is not 1, the version of coordinate-agents 3.0'),
  mode: z.literal('default', 'is not "default", and only Default Tasks have anything to reopen').nullish(),
  id: z.string().regex(/^workspace-[\w-]{8,128}$/, 'is not the id of a Task'),
  // An invalid title does not fail the import: a long one is truncated, and an empty one becomes undefined.
  title: z.string().transform((title) => Title.safeParse(title.trim().slice(0, Title.maxLength ?? undefined)).data),
  createdAt: Timestamp,
  updatedAt: Timestamp,
  archivedAt: Timestamp.nullish(),
  nativeConversations: z
    .object({
      codex: z
        .object({
          projectRoot: z.string(),
          binding: z.object({ conversationId: Uuid, observedAt: Timestamp.nullish() }).nullish(),
          firstConflict: z.object({ conversationId: Uuid }).nullish(),
        })
        .nullish(),
    })
    .nullish(),
  // `resume.state` is ignored, even AWAITING_CONFIRMATION: after Reopen, a Task's state is derived from its sessions.
  resume: z.object({ conversationId: Uuid.nullish() }).nullish(),
  cooperation: z
    .object({
      status: Status,
      roundId: RoundId.nullish(),
      revision: Revision,
      summary: z.string().nullish(),
      updatedAt: Timestamp.nullish(),
    })
    .refine(({ status, roundId }) => status === 'IDLE' || roundId, 'has a status but no round')
    .nullish(),
  collaborationEvents: z.array(Event).nullish(),
  collaborationArchive: z.object({ pageCount: z.int().min(0).max(MAX_HISTORY_PAGES) }).nullish(),
});
export type SourceTask = z.infer<typeof SourceTask>;

/** Thrown for a file that the import skips. `message` is the reason shown to the user. */
export class UnusableFileError extends Error {}

export const getSourceDirectory = (projectPath: string): string => join(projectPath, '.agent-bus', 'workspace-tasks');

export async function readJson<Schema extends z.ZodType>(file: string, schema: Schema): Promise<z.output<Schema>> {
  let json: unknown;
  try {
    const stats = await stat(file);
    if (!stats.isFile()) throw new UnusableFileError('It is not a file.');
    if (stats.size > MAX_FILE_BYTES) throw new UnusableFileError(`It is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB.`);
    json = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file)));
  } catch (error) {
    if (error instanceof UnusableFileError) throw error;
    const { syscall, code } = error as NodeJS.ErrnoException;
    throw new UnusableFileError(syscall ? `It can't be read (${code}).` : 'It is not JSON in UTF-8.');
  }

  const { data, error } = schema.safeParse(json);
  if (!error) return data;
  const [issue] = error.issues;
  throw new UnusableFileError(`${toDotPath(issue?.path ?? []) || 'Its content'}: ${issue?.message}.`);
}

/** Lists the paths in the Project's source directory, or returns undefined if that directory can't be read. */
export async function listTaskFiles(projectPath: string): Promise<string[] | undefined> {
  const directory = getSourceDirectory(projectPath);
  const names = await readdir(directory).catch(() => undefined);
  return names
    ?.filter((name) => name !== 'collaboration-history')
    .sort()
    .map((name) => join(directory, name));
}

export async function readTask(file: string): Promise<SourceTask> {
  if (!file.endsWith('.json')) throw new UnusableFileError('Its name does not end in .json.');
  return readJson(file, SourceTask);
}

/** Returns the events of `task`, oldest first. Page files beyond `pageCount` are stale, and are ignored. */
export async function readHistory(
  projectPath: string,
  task: SourceTask,
  onSkip: (file: string, reason: string) => void,
) {
  const pages: SourceEvent[][] = [];
  for (let page = 1; page <= (task.collaborationArchive?.pageCount ?? 0); page++) {
    const file = join(getSourceDirectory(projectPath), 'collaboration-history', task.id, `${page}.json`);
    await readJson(file, z.array(Event)).then(
      (events) => pages.push(events),
      ({ message }: UnusableFileError) => onSkip(file, `${message} Its Task was imported without these events.`),
    );
  }
  // Deduplicates by Revision: an event can be in both the last page and the Task file.
  const byRevision = new Map(
    [...pages.flat(), ...(task.collaborationEvents ?? [])].map((event) => [event.revision, event]),
  );
  return [...byRevision.values()].sort((a, b) => a.revision - b.revision);
}
