/** Key echo on another machine: through Tandem, and through `ssh` with tmux, to the same sshd. */
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { quote } from 'shell-quote';
import which from 'which';
import { createRemoteMachine } from '../support/remote-machine.ts';
import { createTandem } from '../support/tandem.ts';
import { computeMedian, type Row } from './section.ts';
import { attachViewer, COLUMNS, ROWS } from './terminal-targets.ts';
import { KEYSTROKE_INTERVAL_MS } from './terminals.ts';

export const REMOTE_ECHO_ROW = 'Key echo on another machine';
const PEER = 'ssh + tmux';
const KEYSTROKES_PER_ROUND = 100;
const ECHO_TIMEOUT_MS = 60_000;
const PROMPT = 'ready>';
const COMMAND = `sh -c "printf '${PROMPT}'; exec cat"`;

/** `ssh` uses pipes, which saves it the local PTY that it would have in a terminal emulator. */
function startSshWithTmux({ sshd, rootDirectory }: Awaited<ReturnType<typeof createRemoteMachine>>) {
  const tmux = [which.sync('tmux'), '-S', join(rootDirectory, 'tmux.sock'), '-f', '/dev/null'];
  const session = quote([...tmux, 'new-session', COMMAND, ';', 'set', 'status', 'off']);
  // OpenSSH 9.5 and later would send keystrokes at intervals of 20 ms.
  const options = ['-o', 'IgnoreUnknown=ObscureKeystrokeTiming', '-o', 'ObscureKeystrokeTiming=no'];
  const ssh = spawn(
    'ssh',
    ['-F', sshd.sshConfig, ...options, '-tt', sshd.destination, `stty cols ${COLUMNS} rows ${ROWS}; exec ${session}`],
    { env: { PATH: process.env.PATH, TERM: 'xterm-256color' }, stdio: ['pipe', 'pipe', 'ignore'] },
  );

  async function waitForText(text: string): Promise<void> {
    const signal = AbortSignal.timeout(ECHO_TIMEOUT_MS);
    for (let output = ''; !output.includes(text);) output += String(await once(ssh.stdout, 'data', { signal }));
  }

  return {
    waitForText,
    async measureResponse(keys: string, expected: string): Promise<number> {
      const echoed = waitForText(expected);
      const start = performance.now();
      ssh.stdin.write(keys);
      await echoed;
      return performance.now() - start;
    },
    [Symbol.dispose]() {
      ssh.kill();
      spawnSync(tmux[0], [...tmux.slice(1), 'kill-server']);
    },
  };
}

export async function measureRemoteEcho(quick: boolean): Promise<Row> {
  await using resources = new AsyncDisposableStack();
  const remote = resources.adopt(await createRemoteMachine(), (machine) => machine.dispose());
  const local = resources.adopt(createTandem(), (tandem) => tandem.dispose());
  await remote.addTo(await local.start());

  const { id } = await local.createTask({ machine: remote.name, project: remote.repository, custom: [COMMAND, 'cat'] });
  const { slots } = await local.waitUntil(id, 'READY');
  const viewer = resources.adopt(attachViewer(local.readAddress(), slots.terminal1.sessionId), (each) => each.close());
  await viewer.waitForText(PROMPT);
  const peer = resources.use(startSshWithTmux(remote));
  await peer.waitForText(PROMPT);

  // The rounds alternate, so that a change in load affects both.
  const samples = new Map([viewer, peer].map((terminal) => [terminal, [] as number[]]));
  for (let round = 0; round < (quick ? 1 : 9); round++) {
    for (const [terminal, times] of samples) {
      for (let count = 0; count < KEYSTROKES_PER_ROUND; count++) {
        times.push(await terminal.measureResponse('#', '#'));
        await sleep(KEYSTROKE_INTERVAL_MS);
      }
    }
  }

  const [value, peerValue] = [...samples.values()].map(computeMedian);
  return { name: REMOTE_ECHO_ROW, unit: 'ms', value, peers: { [PEER]: peerValue }, target: { atMost: 1, over: PEER } };
}
