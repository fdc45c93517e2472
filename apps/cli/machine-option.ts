/** `--machine`, and the paths that it makes paths on another machine. */
import { Option } from 'commander';
import { AppError } from '#protocol/errors';
import { resolveUserPath } from '#shared/node/paths';

export const createMachineOption = () =>
  new Option('--machine <name>', 'another machine; a directory is then a path there, absolute or from its home');

/** The remote server expands `~`. */
export function resolveMachinePath(directory: string, machine: string | undefined): string {
  if (machine === undefined) return resolveUserPath(directory);
  if (directory === '.')
    throw new AppError('INVALID_INPUT', `--machine needs a directory on ${machine}, as in --project DIR.`);
  return /^(\/|~\/|~$)/.test(directory) ? directory : `~/${directory}`;
}

export const formatLocation = (machine: string | null | undefined, path: string): string =>
  machine ? `${machine}:${path}` : path;

export function printMissingMachines(names: string[] = []): void {
  if (names.length > 0) console.error(`${names.join(', ')} did not answer, so this result is incomplete.`);
}
