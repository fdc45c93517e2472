import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parseShellOutput, readLoginEnvironment } from '../../apps/server/projects/login-shell.ts';
import { createTempDirectory, writeFiles } from '../support/temp-directory.ts';

function createHome(profile: string, shell = '/bin/bash') {
  const { path, remove } = createTempDirectory();
  onTestFinished(() => {
    vi.unstubAllEnvs();
    remove();
  });
  writeFiles(path, { '.profile': profile });
  vi.stubEnv('HOME', path).stubEnv('SHELL', shell).stubEnv('SSH_AUTH_SOCK', '/of/the/server');
  return path;
}

test('the variables are read from between the markers, whatever the startup files print', async () => {
  const value = fc.string({ unit: fc.constantFrom('a', '=', '\n', ' ', '"', '中') });
  const environments = fc.dictionary(fc.stringMatching(/^[A-Z]\w*$/), value, { minKeys: 1, noNullPrototype: true });
  const property = fc.property(environments, value, value, (environment, before, after) => {
    const entries = Object.entries(environment).map(([name, text]) => `${name}=${text}\0`);
    const start = `${before}MARKER-1${entries.join('')}`;
    expect(parseShellOutput(start, 'MARKER-1')).toBeUndefined();
    expect(parseShellOutput(`${start}MARKER-1${after}`, 'MARKER-1')).toEqual(environment);
  });
  await fc.assert(property, { seed: 1 });
});

test("the shell is interactive, and gets none of the server's credentials", async () => {
  const environment = await readLoginEnvironment(createHome('case $- in *i*) export MODE=interactive;; esac'));
  expect([environment.MODE, environment.SSH_AUTH_SOCK]).toEqual(['interactive', undefined]);
});

test('startup files that need a terminal are run again without the interactive option', async () => {
  const home = createHome('case $- in *i*) exec false;; esac; export MODE=batch');
  expect(await readLoginEnvironment(home)).toMatchObject({ MODE: 'batch' });
});

test.each([
  ['hangs', 'sleep 600', '/bin/bash', 50, 'timed out after 50 ms'],
  ['prints without end', 'yes', '/bin/bash', 60_000, 'printed more than'],
  ['is missing', '', '/no/such/shell', 60_000, 'could not be run (ENOENT)'],
])('a shell that %s is an error that names the cause', async (_, profile, shell, timeoutMs, cause) => {
  await expect(readLoginEnvironment(createHome(profile, shell), timeoutMs)).rejects.toThrow(cause);
});
