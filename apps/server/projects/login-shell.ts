/** Reads the environment that the user gets in a new terminal, without any of the server's own settings. */
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { lstatSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { AppError } from '#protocol/errors';
import { FORWARDED_AGENT_LINK } from '#protocol/installer';
import { getDataDirectory } from '#shared/node/paths';

type Environment = Record<string, string>;

/** Per attempt. Two attempts fit within a Session's launch deadline. */
const SHELL_TIMEOUT_MS = 10_000;

/** The OS limits an environment to about this size. The rest of the output is what the startup files print. */
const MAX_OUTPUT_LENGTH = 2 * 1024 * 1024;

/** What the OS sets before any shell starts: the account, the locale and the desktop session. None is a secret. */
const systemVariablePatterns = [
  /^(HOME|USER|LOGNAME|SHELL|LANG|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR|DBUS_SESSION_BUS_ADDRESS)$/,
  /^(SystemRoot|SystemDrive|ProgramData|ProgramFiles.*|USERPROFILE|USERNAME|HOMEDRIVE|HOMEPATH|(LOCAL)?APPDATA)$/i,
];

interface ShellCommand {
  command: string;
  argv0?: string;
  args: string[];
}

/** Each prints `marker`, the variables as NUL-terminated `NAME=value`, and `marker` again. They are tried in order. */
function listShellCommands({ SHELL, SystemRoot }: NodeJS.ProcessEnv, marker: string): ShellCommand[] {
  if (process.platform === 'win32') {
    // Windows has no login shell. A new terminal gets the variables that are stored for the machine and the user.
    const script = `[Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)
      $variables = @{}
      foreach ($scope in 'Process', 'Machine', 'User') {
        [Environment]::GetEnvironmentVariables($scope).GetEnumerator() | % { $variables[$_.Key] = $_.Value }
      }
      $variables.USERNAME = [Environment]::UserName
      $variables.Path = ('Machine', 'User' | % { [Environment]::GetEnvironmentVariable('Path', $_) }) -join ';'
      $entries = $variables.GetEnumerator() | % { $_.Key + '=' + $_.Value + [char]0 }
      [Console]::Write('${marker}' + (-join $entries) + '${marker}')`;
    const command = String.raw`${SystemRoot}\System32\WindowsPowerShell\v1.0\powershell.exe`;
    return [{ command, args: ['-NoProfile', '-NonInteractive', '-Command', script] }];
  }

  const command = SHELL || '/bin/sh';
  // Every shell treats a leading dash in `argv0` as a login. csh rejects `-l` combined with other options.
  const argv0 = `-${basename(command)}`;
  const script = `printf ${marker}; /usr/bin/env -0; printf ${marker}`;
  // Version managers are set up in the interactive startup files. Those can also need a terminal, as `exec tmux` does.
  return [
    { command, argv0, args: ['-i', '-c', script] },
    { command, argv0, args: ['-c', script] },
  ];
}

/** Returns undefined until `output` holds both markers. */
export function parseShellOutput(output: string, marker: string): Environment | undefined {
  const [, entries, rest] = output.split(marker);
  if (!entries || rest === undefined) return undefined;
  const pairs = entries.split('\0').flatMap((entry) => {
    const index = entry.indexOf('=');
    return index > 0 ? [[entry.slice(0, index), entry.slice(index + 1)] as const] : [];
  });
  return Object.fromEntries(pairs);
}

/** As sshd would set it, if another machine's server forwards an SSH agent to this one. */
function getForwardedAgentVariable(): Environment {
  const path = join(getDataDirectory(), FORWARDED_AGENT_LINK);
  return lstatSync(path, { throwIfNoEntry: false }) ? { SSH_AUTH_SOCK: path } : {};
}

function runShell({ command, argv0, args }: ShellCommand, marker: string, cwd: string, timeoutMs: number) {
  const systemVariables = Object.entries(process.env).filter(([name]) =>
    systemVariablePatterns.some((pattern) => pattern.test(name)),
  );
  const env = {
    PATH: '/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin',
    ...Object.fromEntries(systemVariables),
    ...getForwardedAgentVariable(),
  };
  // In a session of its own, an interactive shell can't take over the server's terminal.
  const detached = process.platform !== 'win32';
  const shell = spawn(command, args, {
    argv0,
    cwd,
    env,
    detached,
    windowsHide: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const { promise, resolve, reject } = Promise.withResolvers<Environment>();

  function abort(cause: string): void {
    reject(new AppError('LOGIN_SHELL_FAILED', `The login shell ${command}, started in ${cwd}, ${cause}.`));
    if (shell.pid && shell.exitCode === null && shell.signalCode === null) {
      process.kill(detached ? -shell.pid : shell.pid, 'SIGKILL');
    }
  }

  let output = '';
  shell.stdout.setEncoding('utf8').on('data', (text: string) => {
    output += text;
    // Not at the end of the stream: a daemon that a startup file launched can hold it open.
    const environment = parseShellOutput(output, marker);
    if (environment) resolve(environment);
    else if (output.length > MAX_OUTPUT_LENGTH) abort(`printed more than ${MAX_OUTPUT_LENGTH} characters`);
  });
  shell.on('error', (error: NodeJS.ErrnoException) => abort(`could not be run (${error.code})`));
  shell.on('close', (code, signal) =>
    abort(`exited with ${signal ?? `status ${code}`} before it printed its environment`),
  );
  const timer = setTimeout(() => abort(`timed out after ${timeoutMs} ms`), timeoutMs);

  return promise.finally(() => {
    clearTimeout(timer);
    shell.stdout.destroy();
  });
}

/** Starts the user's shell as a login shell in `cwd`. Rejects with `LOGIN_SHELL_FAILED`. */
export async function readLoginEnvironment(cwd = homedir(), timeoutMs = SHELL_TIMEOUT_MS): Promise<Environment> {
  const marker = randomUUID();
  let lastError: unknown;
  for (const command of listShellCommands(process.env, marker)) {
    try {
      return await runShell(command, marker, cwd, timeoutMs);
    } catch (error) {
      lastError = error;
    }
  }
  throw lastError;
}
