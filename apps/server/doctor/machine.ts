/** Checks of the system prerequisites: Node.js, Git, PTYs and the data directory. */
import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Finding } from '#protocol/doctor';
import { findingMessages, type FindingCode } from '#protocol/finding-catalog';
import { getErrorMessage, AppError } from '#protocol/errors';
import { checkDatabaseFile, getDatabasePath } from '../database/database-file.ts';
import { interpolate } from '../text/interpolate.ts';
import { isAtLeast } from '../text/versions.ts';
import { probeVersion, PROBE_TIMEOUT_MS } from './version.ts';

/** The first version with `git merge-tree --write-tree`. */
const MIN_GIT_VERSION = '2.38';

/** Returns a function that creates findings with this `topic` and `name`. */
export const createFindingFactory =
  (topic: Finding['topic'], name: string) =>
  (code: FindingCode, values: Finding['values'] = {}): Finding => {
    const detail = interpolate(findingMessages[code].detail, values);
    const remedy = interpolate(findingMessages[code].remedy, values) || undefined;
    return { topic, name, outcome: remedy ? 'problem' : 'ok', code, values, detail, remedy };
  };

export const checkNode = (): Finding =>
  createFindingFactory('node', 'Node.js')('node', { version: process.versions.node, path: process.execPath });

export async function checkGit(env: Record<string, string>): Promise<Finding> {
  const createFinding = createFindingFactory('git', 'Git');
  const probeResult = await probeVersion('git', [], env);

  if ('failure' in probeResult)
    return createFinding('gitFailed', { cause: probeResult.failure, oldest: MIN_GIT_VERSION });
  return createFinding(isAtLeast(probeResult.version, MIN_GIT_VERSION) ? 'git' : 'gitTooOld', {
    ...probeResult,
    oldest: MIN_GIT_VERSION,
  });
}

async function runInTerminal(): Promise<void> {
  // Imported lazily, because a failure to load the native module is one of the results to report.
  const { spawn } = await import('node-pty');
  const terminal = spawn(process.execPath, ['-e', 'process.exitCode = process.stdout.isTTY ? 0 : 1'], {
    cwd: dirname(process.execPath),
    env: { SystemRoot: process.env.SystemRoot },
  });

  const timer = setTimeout(() => terminal.kill(), PROBE_TIMEOUT_MS);
  const exit = await new Promise<{ exitCode: number; signal?: number }>((resolve) => terminal.onExit(resolve));
  clearTimeout(timer);
  if (exit.exitCode !== 0 || exit.signal)
    throw new Error(`the PTY probe exited with code ${exit.exitCode}, signal ${exit.signal ?? 0}`);
}

export async function checkTerminal(): Promise<Finding> {
  const createFinding = createFindingFactory('terminal', 'Terminals');
  try {
    await runInTerminal();
    return createFinding('terminal');
  } catch (error) {
    const [cause = ''] = getErrorMessage(error).split('\n');
    return createFinding('terminalFailed', { cause });
  }
}

export function checkDataDirectory(dataDirectory: string): Finding {
  const createFinding = createFindingFactory('dataFolder', 'Data folder');

  let existingAncestor = dataDirectory;
  while (!existsSync(existingAncestor) && dirname(existingAncestor) !== existingAncestor)
    existingAncestor = dirname(existingAncestor);

  try {
    if (!statSync(existingAncestor).isDirectory()) return createFinding('folderIsFile', { path: existingAncestor });
    accessSync(existingAncestor, constants.W_OK | constants.X_OK);
  } catch {
    return createFinding('folderReadOnly', { path: existingAncestor });
  }

  if (existingAncestor !== dataDirectory) return createFinding('folderToBeMade', { path: dataDirectory });
  try {
    checkDatabaseFile(getDatabasePath(dataDirectory));
  } catch (error) {
    const cause =
      (error instanceof AppError && error.detail) || `${getDatabasePath(dataDirectory)}: ${getErrorMessage(error)}`;
    return createFinding('databaseUnusable', { cause });
  }
  if (process.platform !== 'win32' && (statSync(dataDirectory).mode & 0o077) !== 0) {
    return createFinding('folderShared', { path: dataDirectory });
  }
  return createFinding('folder', { path: dataDirectory });
}
