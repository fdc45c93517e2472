/** Simulates Windows: node-pty's pid that is 0 at spawn, and PowerShell's process listing. No real signal is sent. */
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { terminateProcessTree } from '../../apps/host/pty/process-tree.ts';
import { Sessions } from '../../apps/host/sessions.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

const simulation = vi.hoisted(() => ({ processes: [], pty: undefined }));

vi.mock('node:child_process', async (importOriginal) => ({
  ...(await importOriginal()),
  execFile: (_command, _args, _options, callback) =>
    callback(null, { stdout: simulation.processes.map((fields) => fields.join(' ')).join('\r\n') }),
}));

vi.mock('node-pty', () => ({
  spawn: () =>
    (simulation.pty = {
      pid: 0,
      onData: () => {},
      onExit: (listener) => (simulation.pty.emitExit = listener),
    }),
}));

const AGENT_PID = 5000;
const platform = process.platform;
let signalledPids: number[];

beforeEach(() => {
  Object.defineProperty(process, 'platform', { value: 'win32' });
  // Each row is a pid, its parent's pid and its creation time.
  simulation.processes = [
    [0, 0, 100],
    [4, 0, 100],
    [600, 4, 110],
    [700, AGENT_PID, 120],
  ];
  signalledPids = [];
  vi.spyOn(process, 'kill').mockImplementation((pid) => {
    signalledPids.push(pid);
    simulation.processes = simulation.processes.filter(([other]) => other !== pid);
    if (pid === AGENT_PID) simulation.pty.emitExit({ exitCode: 1 });
    return true;
  });
});

afterEach(() => {
  Object.defineProperty(process, 'platform', { value: platform });
  vi.restoreAllMocks();
});

function launchSession() {
  const directory = createTempDirectory();
  onTestFinished(directory.remove);
  const worker = { open: () => ({ getScreenState: async () => ({}) }) };
  const sessions = new Sessions(directory.path, worker, () => {});
  const launch = { id: 'agent', intent: '', command: process.execPath, args: [], cwd: directory.path, env: {} };
  return { sessions, result: sessions.launch(launch) };
}

test('a stop that precedes the pid ends the agent and its child, and no system process', async () => {
  const { sessions, result } = launchSession();
  const stopped = sessions.stop('agent');
  simulation.processes.push([AGENT_PID, process.pid, 200], [5004, AGENT_PID, 210]);
  simulation.pty.pid = AGENT_PID;

  expect(await result).toEqual({ outcome: 'started', pid: AGENT_PID });
  await stopped;
  expect(new Set(signalledPids)).toEqual(new Set([AGENT_PID, 5004]));
});

test('a process that could not be created is a failed launch, and nothing is signalled', async () => {
  const { result } = launchSession();
  simulation.pty.emitExit({ exitCode: 193 });
  expect(await result).toEqual({ outcome: 'failed', reason: expect.stringContaining('193') });
  expect(signalledPids).toEqual([]);
});

test("another parent's process that reused the agent's pid is not signalled", async () => {
  const { sessions, result } = launchSession();
  simulation.processes.push([AGENT_PID, 600, 200]);
  simulation.pty.pid = AGENT_PID;
  await result;
  await sessions.get('agent')!.stop();
  expect(signalledPids).toEqual([]);
});

test('a stored root with pid 0 selects no process', async () => {
  await terminateProcessTree({ sessionId: 'agent', root: { pid: 0, start: '100' } });
  expect(signalledPids).toEqual([]);
});
