import { createReadStream } from 'node:fs';
import { text } from 'node:stream/consumers';
import { isBatchFile } from '../batch-file.ts';

/** Wrapper scripts are short. A longer file is a program, for which this prefix is sufficient. */
const MAX_WRAPPER_BYTES = 16 * 1024;

interface Wrapper {
  maySetExporter: boolean;
  maySetProxy: boolean;
  passesNoDaemon: boolean;
}

/** If `command` is a script, infers from its text which options it adds to Codex's. */
export async function readWrapper(command: string): Promise<Wrapper> {
  const start = await text(createReadStream(command, { end: MAX_WRAPPER_BYTES })).catch(() => '');
  const isScript = start.startsWith('#!') || isBatchFile(command);
  const script = isScript ? start.replaceAll('\\\n', ' ') : '';

  return {
    // A false positive is harmless, so any mention of a way to set an exporter matches.
    maySetExporter: /\botel\b|\bCODEX_HOME=|--profile\b|codex.* -p/.test(script),
    // A file that the script sources can set one too.
    maySetProxy: /(?<!https_)proxy|(^|[;&|]|\bthen)\s*(\.|source|eval|call)\s/im.test(script),
    // A false positive could leak another Session's credentials, so every line that forwards "$@" must have the flag.
    passesNoDaemon: script.match(/^[^#\n]*"\$@"/gm)?.every((line) => line.includes(' --no-daemon ')) ?? false,
  };
}
