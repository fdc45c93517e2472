import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { diffWorkingTree } from '../../apps/server/git/changes.ts';
import { runGit } from '../../apps/server/git/run.ts';
import { test } from '../support/repository.ts';
import { writeFiles } from '../support/temp-directory.ts';

// Git exits with 128 when its configuration file is a directory, as Git for Windows does when it is `\\.\nul`.
vi.mock(import('node:os'), async (importOriginal) => ({ ...(await importOriginal()), devNull: '/' }));

test('Git runs on a platform where it cannot open `os.devNull`', async ({ tempDirectory, repository }) => {
  writeFiles(repository, { 'a.txt': 'edited\n' });

  expect((await diffWorkingTree(repository, join(tempDirectory, 'live'))).files).toMatchObject([{ path: 'a.txt' }]);
  expect((await runGit(repository, ['config', 'core.hooksPath'])).text).toBe('/dev/null');
});
