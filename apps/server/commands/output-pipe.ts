import { execFile } from 'node:child_process';
import { constants, openSync } from 'node:fs';
import { mkdtempDisposable } from 'node:fs/promises';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

/**
 * Opens an operating system pipe for a child's output. The caller closes `writeFd`. `stdio: 'pipe'` creates a socket
 * pair instead, on which a Node program in a sandbox can discard its output, and `/dev/stdout` can't be opened.
 */
export async function openOutputPipe(): Promise<{ reader: Socket; writeFd: number }> {
  await using directory = await mkdtempDisposable(join(tmpdir(), 'tandem-pipe-'));
  const path = join(directory.path, 'output');
  await promisify(execFile)('/bin/sh', ['-c', 'command -p mkfifo "$0"', path]);
  const readFd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writeFd = openSync(path, constants.O_WRONLY);
  return { reader: new Socket({ fd: readFd, writable: false }), writeFd };
}
