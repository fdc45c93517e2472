import { appendFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { FastifyServerOptions } from 'fastify';

/** One rotated file is retained, so the logs total about twice this size. */
const MAX_LOG_BYTES = 1024 * 1024;

/** Renames `file` to `<file>.1`, replacing the previous one, if it exceeds `MAX_LOG_BYTES`. */
export function rotateLogFile(file: string): void {
  if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) renameSync(file, `${file}.1`);
}

/** The options of Fastify's logger, which appends JSON lines to `server.log`: starts, stops and unexpected errors. */
export function getLoggerOptions(dataDirectory: string) {
  const file = join(dataDirectory, 'server.log');

  /** Synchronous, so that an uncaught exception is logged before the process exits. */
  function write(line: string): void {
    try {
      rotateLogFile(file);
      appendFileSync(file, line, { mode: 0o600 });
    } catch {
      // A full disk must not stop the server, and there is no other log for this error.
    }
  }

  return {
    stream: { write },
    base: null,
    timestamp: () => `,"time":"${new Date().toISOString()}"`,
    formatters: { level: (level) => ({ level }) },
    // The default serializer copies every property of an error, such as a child process's arguments and output.
    serializers: { err: (error: unknown) => (error instanceof Error ? error.stack : String(error)) as never },
  } satisfies FastifyServerOptions['logger'];
}
