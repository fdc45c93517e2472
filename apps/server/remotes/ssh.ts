/**
 * One connection of the system's `ssh`, as a multiplexing master. The master has the user's config and environment, and
 * opens no session. The clients that open sessions have neither, so that `SendEnv` has nothing to send.
 */
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { AppError } from '#protocol/errors';
import type { MachineConfig } from '#protocol/machine';
import { getLastLines, toConnectionError } from './ssh-errors.ts';

const MAX_STDERR_LENGTH = 8192;

/** Covers a `ProxyCommand` or a security key that waits, which `ConnectTimeout` does not. */
const LOGIN_TIMEOUT_MS = 60_000;

/** They take precedence over the user's config. Host key checking and agent forwarding stay as configured. */
const masterOptions = [
  'BatchMode=yes',
  'ConnectTimeout=15',
  'ControlMaster=yes',
  // The master forks once it is logged in, and exits this many seconds after its last client, even if this server is killed.
  'ControlPersist=20',
  'ServerAliveInterval=10',
  'ServerAliveCountMax=3',
  'ClearAllForwardings=yes',
  'PermitLocalCommand=no',
  'RemoteCommand=none',
  // `QUIET` would hide the cause of a failure.
  'LogLevel=ERROR',
].flatMap((option) => ['-o', option]);

/** Returns a function that gives the end of what `child` has written to its standard error. */
export function collectStderr(child: ChildProcessWithoutNullStreams): () => string {
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-MAX_STDERR_LENGTH)));
  return () => stderr;
}

/** A `ProxyCommand` can hold the pipes open after the exit, so only a failure waits for them, and briefly. */
function waitForExit(child: ChildProcessWithoutNullStreams): Promise<number | null> {
  return new Promise((resolve) => {
    child.once('close', resolve).once('exit', (code) => setTimeout(resolve, code === 0 ? 0 : 1000, code).unref());
  });
}

export class SshConnection {
  readonly #program: string;
  /** Mode 0700, which keeps other users from the sockets. Not in `TMPDIR`, which can be too long for a socket's path. */
  readonly #directory: string;
  readonly #controlPath: string;
  readonly #signal: AbortSignal;

  /** The connection and all of its clients end when `signal` aborts. */
  constructor(signal: AbortSignal) {
    signal.throwIfAborted();
    if (process.platform === 'win32')
      throw new AppError('MACHINE_NOT_READY', "Windows' ssh can't share a connection. Run Tandem in WSL.");
    const program = which.sync('ssh', { nothrow: true });
    if (!program)
      throw new AppError('MACHINE_NOT_READY', "ssh is not on this server's PATH. Install OpenSSH's client.");
    this.#program = program;
    this.#signal = signal;
    this.#directory = mkdtempSync('/tmp/tandem-ssh-');
    this.#controlPath = join(this.#directory, 'control');
    signal.addEventListener('abort', () => this.#stopMaster());
  }

  async logIn(config: MachineConfig): Promise<void> {
    const { sshConfig, destination, name } = config;
    const args = [...(sshConfig ? ['-F', sshConfig] : []), ...masterOptions, '-S', this.#controlPath, '-N', '-T'];
    // `BatchMode` does not reach the `ssh` of a jump host. Without a terminal and an askpass program, that can't prompt.
    const master = spawn(this.#program, [...args, '--', destination], {
      env: { ...process.env, SSH_ASKPASS_REQUIRE: 'never' },
      detached: true,
      signal: this.#signal,
      timeout: LOGIN_TIMEOUT_MS,
    }).on('error', () => {});
    const getStderr = collectStderr(master);
    const exitCode = await waitForExit(master);
    this.#signal.throwIfAborted();
    if (master.killed)
      throw new AppError('MACHINE_UNREACHABLE', `The login to ${name} timed out after ${LOGIN_TIMEOUT_MS / 1000} s.`);
    if (exitCode !== 0) throw toConnectionError(config, getStderr());
  }

  /** Runs `sh` there. The master honours `-A` only if the user's config has `ForwardAgent`. */
  spawnShell = () => this.#spawnClient(['-A', '-T'], ['sh']);

  /** Connects the standard input and output of the result to `port` on the remote loopback interface. */
  spawnTunnel = (port: number) => this.#spawnClient(['-W', `localhost:${port}`]);

  /** Returns the path of a local socket that leads to the remote socket `remotePath`. */
  async forwardSocket(remotePath: string): Promise<string> {
    const localPath = join(this.#directory, 'api');
    const client = this.#spawnClient(['-O', 'forward', '-L', `${localPath}:[${remotePath}]`]);
    const getStderr = collectStderr(client);
    if ((await waitForExit(client)) === 0) return localPath;
    throw new AppError('MACHINE_UNREACHABLE', `ssh could not forward ${remotePath}: ${getLastLines(getStderr())}`);
  }

  /** Without a master, a client would connect by itself. `ProxyCommand` makes that fail. */
  #getClientArguments(options: string[]): string[] {
    return ['-F', '/dev/null', '-o', 'ProxyCommand=false', '-S', this.#controlPath, ...options, 'tandem.invalid'];
  }

  #spawnClient(options: string[], command: string[] = []): ChildProcessWithoutNullStreams {
    const args = [...this.#getClientArguments(options), ...command];
    const client = spawn(this.#program, args, { env: {}, detached: true, signal: this.#signal });
    client.stdin.on('error', () => {});
    return client.on('error', () => {});
  }

  /** A shell does both steps, since this process may be about to exit. */
  #stopMaster(): void {
    const command = [this.#program, ...this.#getClientArguments(['-O', 'exit'])];
    const args = ['-c', '"$@"; rm -rf "$0"', this.#directory, ...command];
    spawn('/bin/sh', args, { env: { PATH: process.env.PATH }, stdio: 'ignore', detached: true }).on('error', () => {});
  }
}
