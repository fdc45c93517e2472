import { execFile } from 'node:child_process';
import { tmpdir } from 'node:os';

/** The slowest agent CLI takes about 5 s to print its version on a busy machine. */
export const PROBE_TIMEOUT_MS = 20_000;

type ProbeResult = { version: string } | { failure: string };

/** Runs `command` with `--version`. Returns only the version number, since a wrapper may print a proxy URL or a key. */
export function probeVersion(command: string, args: string[], env: Record<string, string>): Promise<ProbeResult> {
  const options = { env, cwd: tmpdir(), timeout: PROBE_TIMEOUT_MS, killSignal: 'SIGKILL', windowsHide: true } as const;

  return new Promise((resolve) => {
    const child = execFile(command, [...args, '--version'], options, (error, stdout) => {
      const [version = 'An unknown version'] = /(?<![\d.])\d+\.\d+\.\d+(?!\d|\.\d)(-[\w.]+)?/.exec(stdout) ?? [];
      if (!error) resolve({ version });
      else if (error.killed) resolve({ failure: `did not answer in ${PROBE_TIMEOUT_MS / 1000} seconds` });
      else if (typeof error.code === 'string') resolve({ failure: `could not be started (${error.code})` });
      else resolve({ failure: `ended with ${error.signal ?? `status ${error.code}`}` });
    });
    child.stdin?.end();
  });
}
