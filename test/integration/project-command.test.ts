import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { runCommand } from '../../apps/server/commands/run-command.ts';
import { test } from '../support/repository.ts';
import { isRunning } from '../support/host.ts';

const createSettings = (cwd, command) => ({
  command,
  cwd,
  sandbox: [],
  env: { PATH: process.env.PATH },
  timeoutSeconds: 60,
});
const runTestCommand = (cwd, command, overrides = {}) =>
  runCommand({ ...createSettings(cwd, command), signal: new AbortController().signal, ...overrides });

/** Starts a child that ignores SIGTERM, and waits for it. */
const SIGTERM_IGNORING_COMMAND = `sh -c 'trap "" TERM; echo $$ > pid.new; mv pid.new pid; exec sleep 600' & wait`;

async function waitForChildPid(directory) {
  await expect.poll(() => existsSync(join(directory, 'pid'))).toBe(true);
  return Number(readFileSync(join(directory, 'pid'), 'utf8'));
}

test('a command gives its outcome and what a terminal would show of its output', async ({ tempDirectory }) => {
  expect(await runTestCommand(tempDirectory, 'cat; echo "fine in $PWD"')).toEqual({
    outcome: 'passed',
    exitCode: 0,
    output: `fine in ${tempDirectory}`,
  });
  expect(
    await runTestCommand(tempDirectory, String.raw`printf '10%%\r100%%\r\n\033[31m失败\033[0m\a\n' >&2; exit 3`),
  ).toEqual({
    outcome: 'failed',
    exitCode: 3,
    output: '100%\n失败',
  });
});

test("a command's output is a pipe, which it can open by name", async ({ tempDirectory }) => {
  const result = await runTestCommand(tempDirectory, 'test -p /dev/stdout && echo reopened > /dev/stderr');
  expect(result).toMatchObject({ outcome: 'passed', output: 'reopened' });
});

test('only the end of long output is kept', async ({ tempDirectory }) => {
  const { output } = await runTestCommand(tempDirectory, 'seq 500000');
  expect(output).toMatch(/^….*\n500000$/s);
  expect(output.length).toBeLessThan(10_000);
});

test('a sandbox or a directory that is missing is not taken for a failure', async ({ tempDirectory }) => {
  expect(await runTestCommand(tempDirectory, 'touch ran', { sandbox: ['no-such-sandbox'] })).toMatchObject({
    outcome: 'notRun',
    output: expect.stringContaining('no-such-sandbox'),
  });
  expect(existsSync(join(tempDirectory, 'ran'))).toBe(false);
  expect(await runTestCommand(join(tempDirectory, 'gone'), 'true')).toMatchObject({ outcome: 'notRun' });
});

test('the time limit ends it', async ({ tempDirectory }) => {
  expect(await runTestCommand(tempDirectory, 'sleep 600', { timeoutSeconds: 0.2 })).toMatchObject({
    outcome: 'timedOut',
  });
});

test('stopping it ends its children too', async ({ tempDirectory }) => {
  const stop = new AbortController();
  const result = runTestCommand(tempDirectory, `trap '' TERM; ${SIGTERM_IGNORING_COMMAND}`, { signal: stop.signal });
  const child = await waitForChildPid(tempDirectory);

  stop.abort();

  expect(await result).toMatchObject({ outcome: 'notRun', output: expect.stringContaining('stopped') });
  await expect.poll(() => isRunning(child)).toBe(false);
});

test('what it leaves in the background neither holds it up nor outlives it', async ({ tempDirectory }) => {
  const { outcome, output } = await runTestCommand(tempDirectory, 'sleep 600 & echo $!');
  expect(outcome).toBe('passed');
  await expect.poll(() => isRunning(Number(output))).toBe(false);
});

test('it dies with the process that started it', async ({ tempDirectory }) => {
  const script = `import { runCommand } from './apps/server/commands/run-command.ts';
    await runCommand({ ...${JSON.stringify(createSettings(tempDirectory, SIGTERM_IGNORING_COMMAND))}, signal: new AbortController().signal });`;
  const server = spawn(process.execPath, ['--input-type=module', '--eval', script]);
  const child = await waitForChildPid(tempDirectory);

  server.kill('SIGKILL');

  await expect.poll(() => isRunning(child)).toBe(false);
});
