/** One connection to a machine's server, from the login until it is lost. */
import { setMaxListeners } from 'node:events';
import { AppError } from '#protocol/errors';
import type { MachineConfig } from '#protocol/machine';
import { STREAM_PATH } from '#protocol/routes';
import { Push } from '#protocol/workspace';
import { startRemoteServer, type BootstrapOptions } from './bootstrap.ts';
import { Heartbeat, SILENCE_TIMEOUT_MS } from './heartbeat.ts';
import { RemoteClient } from './remote-client.ts';
import { SshConnection } from './ssh.ts';
import { createInvalidReplyError, parseJson } from './validation.ts';

/** Allows for copying the build at 100 kbit/s. */
const SETUP_TIMEOUT_MS = 10 * 60_000;

export interface Link {
  ssh: SshConnection;
  client: RemoteClient;
  heartbeat: Heartbeat;
}

interface LinkOptions extends Omit<BootstrapOptions, 'machine'> {
  config: MachineConfig;
  signal: AbortSignal;
  onTokenReceived: (token: string) => void;
  /** Called before the first push, which is `hello`. */
  onOpen: (link: Link) => void;
  /** If it throws, the link ends with that error. */
  onPush: (push: Push) => void;
  onContact: () => void;
}

/** Connects, follows the stream, and resolves with the error that ended the link. */
export function runLink(options: LinkOptions): Promise<unknown> {
  const { config, onStep, onTokenReceived, onOpen, onPush, onContact } = options;
  const machine = config.name;
  const controller = new AbortController();
  const signal = AbortSignal.any([options.signal, controller.signal]);
  setMaxListeners(0, signal);
  const closeWith = (detail: string) => () => controller.abort(new AppError('MACHINE_UNREACHABLE', detail));
  const handleLoss = closeWith(`The link to ${machine} was lost.`);
  const setupTimer = setTimeout(
    closeWith(`The setup of ${machine} timed out after ${SETUP_TIMEOUT_MS / 1000} s.`),
    SETUP_TIMEOUT_MS,
  );

  function followStream(ssh: SshConnection, client: RemoteClient): void {
    const stream = client.openWebSocket(STREAM_PATH);
    const onSilence = closeWith(`${machine} did not answer for ${SILENCE_TIMEOUT_MS / 1000} s.`);
    let isOpen = false;
    let heartbeat: Heartbeat;
    stream.once('upgrade', ({ socket }) =>
      stream.once('open', () => (heartbeat = new Heartbeat(stream, socket, { onContact, onSilence }))),
    );
    stream.once('close', () =>
      (isOpen
        ? handleLoss
        : closeWith(
            `The server on ${machine} can't be reached through its socket. Its sshd must allow forwarding (AllowTcpForwarding, AllowStreamLocalForwarding).`,
          ))(),
    );
    stream.on('message', (data: Buffer) => {
      if (signal.aborted) return;
      try {
        const push = parseJson(machine, Push, data.toString());
        if ((push.type === 'hello') === isOpen) throw createInvalidReplyError(machine, '"hello" must come first, once');
        clearTimeout(setupTimer);
        if (!isOpen) onOpen({ ssh, client, heartbeat });
        isOpen = true;
        onPush(push);
      } catch (error) {
        controller.abort(error);
      }
    });
  }

  async function connect(): Promise<void> {
    const ssh = new SshConnection(signal);
    onStep('connecting');
    await ssh.logIn(config);
    const { socketPath: remotePath, token } = await startRemoteServer(ssh, { ...options, machine }, handleLoss);
    onTokenReceived(token);
    const socketPath = await ssh.forwardSocket(remotePath);
    signal.throwIfAborted();
    followStream(ssh, new RemoteClient({ machine, socketPath, token, signal, onSocketLost: handleLoss }));
  }

  const { promise, resolve } = Promise.withResolvers<unknown>();
  signal.addEventListener('abort', () => resolve(signal.reason));
  connect().catch((error: unknown) => {
    controller.abort(error);
    resolve(error);
  });
  return promise.finally(() => clearTimeout(setupTimer));
}
