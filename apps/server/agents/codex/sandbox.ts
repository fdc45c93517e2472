import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { SandboxProvider } from '../sandbox-provider.ts';
import { findEntryScript } from './options.ts';

/**
 * Codex's sandbox denies `getsockname`, so Node can't identify a socket on descriptor 1 or 2 and substitutes a stream
 * that discards every write. Each child that Node spawns with `stdio: 'pipe'`, such as a test file of `node --test`,
 * has such descriptors. This script makes that stream write to its descriptor. It runs on the Project's Node, of any
 * version.
 */
const NODE_PRELOAD = `'use strict';
const fs = require('fs');

function writeAll(fd, chunk) {
  for (let offset = 0; offset < chunk.length; ) {
    try {
      offset += fs.writeSync(fd, chunk, offset);
    } catch (error) {
      if (error.code !== 'EAGAIN') return error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

for (const [fd, name] of [[1, 'stdout'], [2, 'stderr']]) {
  if (fs.fstatSync(fd).isSocket() && process[name].constructor === require('stream').Writable) {
    process[name]._write = (chunk, encoding, callback) => callback(writeAll(fd, chunk));
  }
}
`;

/** Prepends `$0` to NODE_OPTIONS inside the sandbox, where Codex's environment policy can no longer remove it. */
const SET_NODE_OPTIONS = 'export NODE_OPTIONS="$0${NODE_OPTIONS:+ $NODE_OPTIONS}"; exec "$@"';

/**
 * Returns the start of a command line that runs the rest inside Codex's sandbox: it can write in its working directory
 * and in /tmp, and has no network. The planner's other `args` are left out, since they are for a conversation and could
 * lift the sandbox. Writes the preload script for Node programs to `dataDirectory`.
 */
function prepareCodexSandbox(program: string, args: string[], dataDirectory: string): string[] {
  const preloadPath = join(dataDirectory, 'check-preload.cjs');
  writeFileAtomic.sync(preloadPath, NODE_PRELOAD, { fsync: false, mode: 0o600 });
  const nodeOption = `--require "${preloadPath.replace(/["\\]/g, '\\$&')}"`;

  const script = findEntryScript(args);
  const sandbox = [program, ...(script ? [script] : []), 'sandbox', '-c', 'sandbox_mode="workspace-write"', '--'];
  return [...sandbox, '/bin/sh', '-c', SET_NODE_OPTIONS, nodeOption];
}

export const codexSandbox: SandboxProvider = {
  prepareCommand: ({ command, args, dataDirectory }) => prepareCodexSandbox(command, args, dataDirectory),
};
