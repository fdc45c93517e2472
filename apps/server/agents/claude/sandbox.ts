/** Claude Code has no command that sandboxes another, so the check uses the library that its own sandbox is built on. */
import { execFile } from 'node:child_process';
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { getBuiltFilePath } from '../../installation.ts';
import type { SandboxProvider } from '../sandbox-provider.ts';

const PROBE_TIMEOUT_MS = 20_000;

/** The Project's NODE_OPTIONS could load an agent's code into the first program, which runs outside the sandbox. */
const SCRIPT = 'line=$(NODE_OPTIONS= "$0" "$@") && exec /bin/sh -c "$line"';

const getShellArguments = () => ['-c', SCRIPT, process.execPath, getBuiltFilePath('sandbox-command.js')];

export const librarySandbox: SandboxProvider = {
  prepareCommand: () => ['/bin/sh', ...getShellArguments()],

  async findProblem(env) {
    await using directory = await mkdtempDisposable(join(tmpdir(), 'tandem-sandbox-'));
    const options = { env, cwd: directory.path, timeout: PROBE_TIMEOUT_MS };
    return await new Promise<string | undefined>((resolve) => {
      execFile('/bin/sh', [...getShellArguments(), 'true'], options, (error, _stdout, stderr) =>
        resolve(error ? stderr.trim() || `A probe ended with ${error.signal ?? error.code}.` : undefined),
      );
    });
  },
};
