/** The built product, in a data directory of its own, driven through its real interfaces. */
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import writeFileAtomic from 'write-file-atomic';
import type { Task } from '#protocol/task';
import { isRunning } from '../../apps/cli/connection.ts';
import { createHttpClient } from '../../apps/cli/http-client.ts';
import { getBuiltFilePath } from '../../apps/server/installation.ts';
import { createRepository, gitIdentity, createTempDirectory } from './temp-directory.ts';
import { createScriptedAgents } from './scripted.ts';

const WAIT_TIMEOUT_MS = 60_000;

/** A poll costs the test and the server 3 ms of CPU time, so the interval grows with the time waited. */
const getPollInterval = (startedAt: number) => Math.min(200, Math.max(25, (Date.now() - startedAt) / 8));

export type Tandem = ReturnType<typeof createTandem>;

/**
 * Sets up a data directory, a repository and a config.json with the scripted agents. Nothing runs until `start`.
 * `settings` overrides that config, and `settings.agents` is merged with the scripted agents.
 */
export function createTandem({ settings = {}, env: extra = {}, dataName = 'data' } = {}) {
  const tempDirectory = createTempDirectory();
  const directory = tempDirectory.path;
  const [dataDirectory, homeDirectory] = [join(directory, dataName), join(directory, 'user')];
  for (const each of [dataDirectory, homeDirectory]) mkdirSync(each, { recursive: true });
  const repository = createRepository(join(directory, 'shop'));
  const scripted = createScriptedAgents(join(directory, 'agents'));
  const env = {
    PATH: process.env.PATH,
    HOME: homeDirectory,
    LANG: 'C.UTF-8',
    SHELL: '/bin/sh',
    TANDEM_HOME: dataDirectory,
    ...(process.env.NODE_COMPILE_CACHE && { NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE }),
    ...gitIdentity,
    ...extra,
  };
  const readAddress = () => JSON.parse(readFileSync(join(dataDirectory, 'server.json'), 'utf8'));
  const api = createHttpClient(readAddress);
  let server;
  let port = 0;

  function runProgram(program, args, options = {}) {
    return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
      const child = execFile(
        process.execPath,
        [getBuiltFilePath(program), ...args],
        { cwd: options.cwd ?? repository, env: { ...env, ...options.env }, maxBuffer: 2 ** 28 },
        (_, stdout, stderr) => resolve({ code: child.exitCode ?? -1, stdout, stderr }),
      );
      child.stdin!.on('error', () => {}).end(options.input);
    });
  }

  const tandem = {
    rootDirectory: directory,
    dataDirectory,
    homeDirectory,
    repository,
    scripted,
    env,
    /** The typed client of the API. It throws API errors: `await expect(api(...)).rejects.toMatchObject({ code })`. */
    api,
    /** `{ url, token, pid }` of the running server. */
    readAddress: readAddress,
    /** The link that the latest `start` printed. */
    link: '',
    /** The accumulated standard error of its servers. */
    stderrOutput: '',

    configure({ agents = {}, ...rest } = {}) {
      const config = { executor: 'antigravity', ...rest, agents: { ...scripted.agents, ...agents } };
      // Written atomically, because a concurrent launch must not read a partial file.
      writeFileAtomic.sync(join(dataDirectory, 'config.json'), JSON.stringify(config), { fsync: false });
    },

    /** Starts the server on the repository, on the same port each time. `nodeArgs` go to Node itself. */
    async start(options = {}) {
      const {
        env: overrides,
        node = process.execPath,
        nodeArgs = [],
        program = getBuiltFilePath('tandem.js'),
        args = [repository],
      } = options;
      const command = [...nodeArgs, program, ...args, '--port', String(port), '--no-open', '--json'];
      server = spawn(node, command, {
        cwd: directory,
        env: { ...env, ...overrides },
        stdio: ['ignore', 'pipe', 'pipe'],
      });
      server.stderr.on('data', (text) => {
        tandem.stderrOutput += text;
        process.stderr.write(text);
      });
      const [line] = await Promise.race([
        once(createInterface(server.stdout), 'line'),
        once(server, 'close').then(() => ['{}']),
      ]);
      const { url, link, error } = JSON.parse(line);
      // Another test's connection can hold the port for a moment.
      if (error?.code === 'PORT_IN_USE' && port !== 0) return pause(100).then(() => tandem.start(options));
      if (!url) throw new Error(`The server did not start: ${line}`);
      port = Number(new URL(url).port);
      tandem.link = link;
      return tandem;
    },

    isServing: () => server?.exitCode === null && server.signalCode === null,

    /** Waits for the server that `start` started to exit, and returns its signal or its exit code. */
    async waitForExit() {
      if (tandem.isServing()) await once(server, 'exit');
      return server?.signalCode ?? server?.exitCode;
    },

    /** Sends `signal` to the server. The agents keep running. */
    async kill(signal = 'SIGKILL') {
      server?.kill(signal);
      await tandem.waitForExit();
    },

    /** Runs `tandem`, by default in the repository. Options: `cwd`, `env`, `input`. */
    runCli: (args: string[], options = {}) => runProgram('tandem.js', args, options),
    /** Runs `tandem --json`, and returns its parsed output, including an error. */
    runCliJson: async (...args: string[]) => JSON.parse((await runProgram('tandem.js', ['--json', ...args])).stdout),
    /** Runs `workspace-message`. Pass a Session's credentials in `env`. */
    runHelper: (args: string[], options = {}) => runProgram('workspace-message.js', args, options),

    getTask: (id: string) => api('workspaceTaskGet', { id }),
    getTimeline: async (id: string) => (await api('workspaceTaskTimeline', { id, limit: 500 })).items.reverse(),
    readScreen: async (id: string, slot: string) => (await api('slotScreen', { id, slot })).text,
    createTask: (request = {}) => api('workspaceTaskCreate', { project: repository, ...request }),

    /** Waits for a Task's state, its round's status or a predicate. A timeout error includes state and screens. */
    async waitUntil(id: string, condition: string | ((task: Task) => unknown)): Promise<Task> {
      const predicate =
        typeof condition === 'string'
          ? (task: Task) => task.state === condition || task.round?.status === condition
          : condition;
      for (const startedAt = Date.now(); ; await pause(getPollInterval(startedAt))) {
        const task = await tandem.getTask(id);
        if (predicate(task)) return task;
        if (Date.now() < startedAt + WAIT_TIMEOUT_MS) continue;
        const screens = await Promise.all(
          Object.keys(task.slots).map((slot) => tandem.readScreen(id, slot).catch(() => '')),
        );
        const { actions: _, ...state } = task;
        throw new Error(
          `Timed out after ${WAIT_TIMEOUT_MS} ms waiting for task ${id} to reach ${String(condition)}: ${JSON.stringify(state)}\n${screens.join('\n────\n')}\n${tandem.readLog()}`,
        );
      }
    },

    /** Waits until a Task is READY and bound, with both agents idle. */
    waitUntilIdle: (id: string) =>
      tandem.waitUntil(
        id,
        ({ state, conversation, slots }) =>
          state === 'READY' &&
          conversation.state === 'bound' &&
          Object.values(slots).every(({ activity }) => activity === 'idle'),
      ),
    createReadyTask: async (request = {}) => tandem.waitUntilIdle((await tandem.createTask(request)).id),

    readLog: () =>
      existsSync(join(dataDirectory, 'server.log')) ? readFileSync(join(dataDirectory, 'server.log'), 'utf8') : '',

    /** Ends every agent, the Session Host and the server, and removes the directory. */
    async dispose() {
      const { pid } = existsSync(join(dataDirectory, 'server.json')) ? readAddress() : {};
      const stopped = pid && isRunning(pid) && (await api('serverStop', { all: true }).catch(() => false));
      await tandem.kill();
      if (!stopped && server) await tandem.runCli(['stop', '--all']);
      tempDirectory.remove();
    },
  };

  tandem.configure(settings);
  return tandem;
}
