import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { spawn as spawnPty } from 'node-pty';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { PortRepository } from '../../apps/server/database/port-repository.ts';
import { Database } from '../../apps/server/database/database.ts';
import { getBuiltFilePath } from '../../apps/server/installation.ts';
import { TaskVariables } from '../../apps/server/projects/task-variables.ts';
import { isRunning } from '../support/host.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';
import { createTempDirectory, writeFiles } from '../support/temp-directory.ts';
import { commitFiles } from '../support/worktree.ts';

const tandem = createSharedTandem({ env: { SHELL: '/bin/bash' } });
const { api } = tandem;
const poll = (read) => expect.poll(read, { timeout: 30_000 });
const readShell = async (id: string, shell: string) => (await api('shellScreen', { id, shell })).text;
const createCustomTask = async () =>
  tandem.waitUntil((await tandem.createTask({ custom: ['cat', 'cat'] })).id, 'READY');

beforeAll(() => {
  commitFiles(tandem.repository, { '.gitignore': '.env\n*.out\n', '.worktreeinclude': '.env\n' });
  writeFiles(tandem.repository, {
    '.env': 'GREETING=hello\n',
    '../server.cjs': `require('http').createServer((_, response) => response.end(process.env.GREETING))
      .listen(process.env.TANDEM_PORT, 'localhost', () => console.log('listening'))`,
  });
});

it('runs an app in a worktree, and keeps its port and shells through a crash until Close ends them', async () => {
  const printVariables = 'echo "$TANDEM_PORT $TANDEM_PROJECT_DIR"';
  const project = await api('projectOpen', { path: tandem.repository });
  await api('projectUpdate', { id: project.id, setup: `${printVariables} > setup.out` });
  const { id, cwd, port } = await tandem.createReadyTask({ worktree: true });
  await poll(async () => (await api('worktreeGet', { id })).setup?.outcome).toBe('passed');
  const expectedVariables = `${port} ${tandem.repository}`;
  expect(readFileSync(join(cwd, 'setup.out'), 'utf8').trim()).toBe(expectedVariables);

  await expect(api('runStart', { id })).rejects.toMatchObject({ code: 'NO_RUN_COMMAND' });
  await tandem.runCli(['project', 'run', 'node --env-file=.env "$TANDEM_PROJECT_DIR/../server.cjs"']);
  const { run } = await tandem.runCliJson('task', 'run', id, 'start');
  await poll(() => readShell(id, 'run')).toContain('listening');
  expect(await (await fetch(run.url)).text()).toBe('hello');
  expect((await api('runStart', { id })).run.pid).toBe(run.pid);

  const shell = await api('shellOpen', { id });
  const text = `${printVariables}; echo "[$TANDEM_SECRET$TANDEM_SLOT]"; (nohup sleep 600 >/dev/null 2>&1 & echo "child $!")\r`;
  await api('shellKeys', { id, shell: shell.name, text });
  await poll(() => readShell(id, shell.name)).toMatch(/child \d+/);
  const screen = await readShell(id, shell.name);
  expect(screen).toContain(`${expectedVariables}\n[]`);

  await tandem.kill();
  await tandem.start();
  expect(await tandem.getTask(id)).toMatchObject({ state: 'READY', port, run, shells: [shell] });
  expect((await api('serverGet', {})).orphans).toEqual([]);

  expect((await api('runStop', { id })).run).toMatchObject({ state: 'ended', url: null });
  await expect(fetch(run.url)).rejects.toThrow('fetch failed');
  const restarted = await api('runStart', { id });
  expect(restarted).toMatchObject({ state: 'READY', run: { state: 'running', url: run.url } });

  expect(await api('workspaceTaskClose', { id })).toMatchObject({ state: 'CLOSED', run: null, shells: [] });
  expect([restarted.run.pid, shell.pid, Number(/child (\d+)/.exec(screen)[1])].filter(isRunning)).toEqual([]);
  await expect(api('shellOpen', { id })).rejects.toMatchObject({ code: 'TASK_CLOSED' });

  await api('workspaceTaskResume', { id });
  expect((await tandem.waitUntilIdle(id)).port).toBe(port);
  expect((await createCustomTask()).port).not.toBe(port);
});

describe('tandem task shell', () => {
  it('runs piped input, and exits with the code of the shell', async () => {
    const { id } = await createCustomTask();
    const { code, stdout } = await tandem.runCli(['task', 'shell', id], { input: 'echo "in $PWD"; (exit 7)\n' });
    expect({ code, stdout }).toEqual({ code: 7, stdout: expect.stringContaining(`in ${tandem.repository}`) });
    expect(await tandem.getTask(id)).toMatchObject({ state: 'READY', shells: [] });
  });

  it('attaches a terminal with its size, reconnects after a crash, and detaches', async () => {
    const { id } = await createCustomTask();
    const args = [getBuiltFilePath('tandem.js'), 'task', 'shell', id];
    const terminal = spawnPty(process.execPath, args, { cols: 91, rows: 27, cwd: tandem.repository, env: tandem.env });
    onTestFinished(() => terminal.kill());
    const exited = new Promise((resolve) => terminal.onExit(resolve));
    let output = '';
    terminal.onData((data) => (output += data));

    await poll(() => output).toContain('\x1bc');
    // The first sequence is the terminal's response to a query, which must not reach the shell.
    terminal.write('\x1b[?62;4cstty size\r');
    await poll(() => output).toContain('27 91');

    await tandem.kill();
    output = '';
    await tandem.start();
    await poll(() => output).toContain('27 91');
    terminal.write('\x1d');
    expect(await exited).toMatchObject({ exitCode: 0 });

    const [shell] = (await tandem.getTask(id)).shells;
    expect(shell.state).toBe('running');
    expect((await api('shellClose', { id, shell: shell.name })).shells).toEqual([]);
    expect(isRunning(shell.pid)).toBe(false);
  });
});

it('assigns no port that is in use, and takes one from a closed Task only when the range is exhausted', async () => {
  const directory = createTempDirectory();
  const database = new Database(join(directory.path, 'tandem.db'));
  const listener = createServer();
  onTestFinished(() => {
    database.close();
    directory.remove();
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const { port } = listener.address();
  database.run(`INSERT INTO projects VALUES ('p', '/p', '{}', 0)`);
  const columns = 'id, project, record, version, checkpoint, search, lifecycle_status';
  for (const id of ['a', 'b'])
    database.run(`INSERT INTO tasks (${columns}) VALUES (?, 'p', '{}', 0, 0, '', 'open')`, id);
  const ports = new PortRepository(database);
  const variables = new TaskVariables(undefined, ports, { first: port, count: 1 });

  await expect(variables.ensurePort('a')).rejects.toThrow('is free for TANDEM_PORT');
  await once(listener.close(), 'close');
  expect(await Promise.all([variables.ensurePort('a'), variables.ensurePort('a')])).toEqual([port, port]);
  await expect(variables.ensurePort('b')).rejects.toThrow('is free for TANDEM_PORT');
  database.run(`UPDATE tasks SET lifecycle_status = 'closed' WHERE id = 'a'`);
  expect(await variables.ensurePort('b')).toBe(port);
  expect(ports.find('a')).toBeUndefined();
});
