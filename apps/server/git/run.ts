/** Spawns Git. Every Git process of the server starts here. */
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { AppError } from '#protocol/errors';
import { redactUrls } from './credentials.ts';
import { createGitEnvironment, type GitEnvironmentOptions } from './environment.ts';

export { GIT_NULL_DEVICE, type GitConfig } from './environment.ts';

/** Fits a listing of a few hundred thousand paths, which is more than a diff displays. */
const MAX_OUTPUT_BYTES = 32 * 2 ** 20;

/** Long enough to check out a very large repository. A Git process that exceeds it is assumed to be blocked. */
const GIT_TIMEOUT_MS = 5 * 60_000;

/** A hook may run a whole test suite. */
export const HOOK_TIMEOUT_MS = 30 * 60_000;

/** The length of the retained tail of stderr, which includes the hooks' output. Fits a linter's last diagnostics. */
const MAX_STDERR_LENGTH = 8 * 1024;

/** How long stderr is read after Git's exit. A process that a hook left running can keep the pipe open for ever. */
const STDERR_DRAIN_MS = 1000;

export interface GitOptions extends GitEnvironmentOptions {
  input?: string | Buffer;
  /** Non-zero exit codes that are returned as results instead of thrown. */
  allowedExitCodes?: number[];
  /** Kills Git after this many bytes and returns truncated output. If unset, exceeding `MAX_OUTPUT_BYTES` throws. */
  maxOutputBytes?: number;
  /** Replaces `GIT_TIMEOUT_MS` and `HOOK_TIMEOUT_MS`. */
  timeoutMs?: number;
}

export interface GitResult {
  code: number;
  bytes: Buffer;
  /** The output without its final newline. */
  text: string;
  isTruncated: boolean;
  /** The last `MAX_STDERR_LENGTH` characters, without escape sequences and without credentials in URLs. */
  stderr: string;
}

export async function runGit(cwd: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const { input, allowedExitCodes = [], maxOutputBytes, runsHooks } = options;
  const limit = maxOutputBytes ?? MAX_OUTPUT_BYTES;
  const env = await createGitEnvironment(cwd, options);

  return new Promise((resolve, reject) => {
    // In its own session a hook cannot prompt on the server's terminal, and a timeout can end it together with Git.
    const detached = runsHooks === true && process.platform !== 'win32';
    const git = spawn('git', args, { cwd, env, detached, windowsHide: true });
    const timeoutMs = options.timeoutMs ?? (runsHooks ? HOOK_TIMEOUT_MS : GIT_TIMEOUT_MS);
    let hasTimedOut = false;
    const timer = setTimeout(() => {
      hasTimedOut = true;
      if (detached && git.pid) process.kill(-git.pid);
      else git.kill();
    }, timeoutMs).unref();
    git.on('exit', () => {
      clearTimeout(timer);
      if (runsHooks)
        setTimeout(() => [git.stdout, git.stderr].forEach((pipe) => pipe.destroy()), STDERR_DRAIN_MS).unref();
    });

    const chunks: Buffer[] = [];
    let size = 0;
    let rawStderr = '';

    git.stdout.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limit) git.kill();
    });
    git.stderr
      .setEncoding('utf8')
      .on('data', (text: string) => (rawStderr = (rawStderr + text).slice(-MAX_STDERR_LENGTH)));
    // Ignores EPIPE: if Git exits without reading stdin, its exit code reports the cause.
    git.stdin.on('error', () => {}).end(input);

    git.on('error', (error) =>
      reject(
        existsSync(cwd)
          ? new AppError('GIT_MISSING', `Git could not be started (${error.message}).`)
          : new AppError('FOLDER_NOT_FOUND', `The folder ${cwd} does not exist.`),
      ),
    );
    git.on('close', (code, signal) => {
      clearTimeout(timer);
      const isTruncated = size > limit;
      const stderr = redactUrls(stripVTControlCharacters(rawStderr)).trim();
      if (
        isTruncated ? maxOutputBytes === undefined : code === null || (code !== 0 && !allowedExitCodes.includes(code))
      ) {
        const exitCause = hasTimedOut ? `it timed out after ${timeoutMs / 1000} s` : stderr;
        const cause = isTruncated
          ? `its output exceeds ${limit} bytes`
          : exitCause || `it ended with ${code ?? signal}`;
        return reject(new AppError('GIT_FAILED', `git ${args[0]} failed: ${cause.replace(/\.?$/, '.')}`));
      }
      const bytes = Buffer.concat(chunks).subarray(0, limit);
      resolve({
        code: code ?? 0,
        bytes,
        isTruncated,
        stderr,
        get text() {
          return bytes.toString().replace(/\n$/, '');
        },
      });
    });
  });
}

/** The fields of `-z` output. */
export const splitNulFields = (text: string): string[] => text.split('\0').slice(0, -1);
