import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { Exit, Nomination, SessionId } from '#protocol/host';
import { ensurePrivateDirectory } from '#shared/node/paths';

const LaunchRecord = z.object({
  intent: z.string().default(''),
  cwd: z.string().default(''),
  root: z.object({ pid: z.number(), start: z.string() }).optional(),
  exit: Exit.optional(),
  nominations: z.array(Nomination).default([]),
});
export type LaunchRecord = z.infer<typeof LaunchRecord>;

const serializeFields = (fields: Partial<LaunchRecord>): string => `${JSON.stringify(fields)}\n`;

/** Malformed `text` yields an empty record, because the file's existence still proves that the Session was launched. */
function parseLaunchRecord(text: string): LaunchRecord {
  try {
    const completeLines = text.split('\n').slice(0, -1);
    return LaunchRecord.parse(Object.assign({}, ...completeLines.map((line): unknown => JSON.parse(line))));
  } catch {
    return LaunchRecord.parse({});
  }
}

/**
 * Stores one file per Session, from before its process starts until the server acknowledges its exit. These files are
 * the only state that the next host inherits. Fields are appended as JSON lines, so a crash during a write corrupts no
 * earlier line.
 */
export class LaunchRecordStore {
  readonly #directory: string;

  constructor(dataDirectory: string) {
    this.#directory = ensurePrivateDirectory(join(dataDirectory, 'launches'));
  }

  readAll(): Map<string, LaunchRecord> {
    const ids = readdirSync(this.#directory).filter((name) => SessionId.safeParse(name).success);
    return new Map(ids.map((id) => [id, parseLaunchRecord(readFileSync(join(this.#directory, id), 'utf8'))]));
  }

  create(id: string, record: LaunchRecord): void {
    writeFileSync(join(ensurePrivateDirectory(this.#directory), id), serializeFields(record), { mode: 0o600 });
  }

  /**
   * Only logs a write error, so that a full disk ends no Session. Without `fields`, the next host finds the Session's
   * processes by their environment.
   */
  append(id: string, fields: Partial<LaunchRecord>): void {
    try {
      appendFileSync(join(this.#directory, id), serializeFields(fields));
    } catch (error) {
      console.error(error);
    }
  }

  remove(id: string): void {
    rmSync(join(this.#directory, id), { force: true });
  }
}
