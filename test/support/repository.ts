import { join } from 'node:path';
import { test as base, vi } from 'vitest';
import { createRepository, gitIdentity, createTempDirectory } from './temp-directory.ts';

/** Gives each test a temporary directory with a repository, isolated from the machine's Git settings. */
export const test = base.extend<{ tempDirectory: string; repository: string }>({
  tempDirectory: async ({}, use) => {
    const directory = createTempDirectory();
    const env = { ...gitIdentity, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    await use(directory.path);
    vi.unstubAllEnvs();
    directory.remove();
  },
  repository: ({ tempDirectory }, use) =>
    use(
      createRepository(join(tempDirectory, 'project'), {
        'a.txt': 'one\ntwo\nthree\n',
        '.gitignore': '*.log\nignored/\n',
      }),
    ),
});
