import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getTempDirectory } from './task-paths.ts';

/** Deletes an earlier server's temporary files, and hides `dataDirectory` from Git. */
export function prepareDataDirectory(dataDirectory: string): void {
  rmSync(getTempDirectory(dataDirectory), { recursive: true, force: true });
  // The data directory can be inside a Project, such as a home directory of dotfiles. No diff may show its token.
  const ignoreFile = join(dataDirectory, '.gitignore');
  if (!existsSync(ignoreFile)) writeFileSync(ignoreFile, '/*\n', { mode: 0o600 });
}
