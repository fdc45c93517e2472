/** Runs before dependencies are installed, so it imports only Node built-ins. Up-to-date steps are skipped. */
import { spawnSync, type SpawnSyncOptions } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

export const root = join(import.meta.dirname, '../../..');

const SOURCES = ['apps', 'machines'];

const getModifiedTime = (path: string) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Runs a command, and returns whether it succeeded. Its output goes to stderr, which keeps `--json` output valid. */
export const tryCommand = (command: string, args: string[], options?: SpawnSyncOptions): boolean =>
  spawnSync(command, args, { cwd: root, stdio: ['ignore', 2, 2], ...options }).status === 0;

export function runCommand(command: string, args: string[], options?: SpawnSyncOptions): void {
  if (tryCommand(command, args, options)) return;
  console.error(`\`${[command, ...args].join(' ')}\` failed.`);
  process.exit(1);
}

/** The npm that runs this script. On Windows, `npm` itself is a batch file that needs a shell. */
const runNpm = (args: string[], options?: SpawnSyncOptions): void =>
  runCommand(process.execPath, [String(process.env.npm_execpath), ...args], options);

/** No package needs its install script: the native ones come prebuilt. */
export function installPackages(directory = '.'): void {
  if (
    getModifiedTime(join(directory, 'node_modules/.package-lock.json')) >=
    getModifiedTime(join(directory, 'package-lock.json'))
  )
    return;
  console.error(`Installing the packages of ${join(root, directory)}`);
  const locationOptions = ['--global=false', '--location=project', '--prefix', join(root, directory)];
  runNpm([
    'ci',
    ...locationOptions,
    '--include=dev',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  ]);
}

export function buildIfOutdated(): void {
  const files = SOURCES.flatMap((directory) =>
    readdirSync(join(root, directory), { recursive: true, encoding: 'utf8' }).map((name) => join(directory, name)),
  );
  if (
    getModifiedTime('dist/.built') >=
    Math.max(...[...SOURCES, ...files, 'package.json', 'package-lock.json'].map(getModifiedTime))
  )
    return;
  console.error('Building Tandem');
  runCommand(process.execPath, ['apps/tools/build/build.ts']);
}
