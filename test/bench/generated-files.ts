/** Generated source files, for repositories of a given size. */
import { setTimeout as pause } from 'node:timers/promises';
import { runGit, writeFiles } from '../support/temp-directory.ts';

export const getFilePath = (index: number) => `packages/p${index % 50}/m${index % 1000}/file${index}.ts`;

export const generateSource = (lines: number, seed: number) =>
  Array.from({ length: lines }, (_, line) => `export const value${line} = compute(${seed}, 'text'); // why\n`).join('');

export const generateFiles = (count: number, getContent: (index: number) => string, getPath = getFilePath) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [getPath(index), getContent(index)]));

export async function commitFiles(repository: string, count: number) {
  writeFiles(
    repository,
    generateFiles(count, (index) => generateSource(1, index)),
  );
  runGit(repository, 'add', '--all');
  runGit(repository, '-c', 'gc.auto=0', 'commit', '--quiet', '--message=Files');
  // Git rereads every file whose mtime is not older than the index, which would slow both measurements.
  await pause(1100);
  runGit(repository, 'status');
}
