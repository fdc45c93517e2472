/** Connects a viewer to a terminal on another machine. Bytes pass unchanged, and each text message is validated. */
import type { IncomingMessage } from 'node:http';
import { WebSocketServer, type WebSocket } from 'ws';
import { MAX_INPUT_BYTES } from '#protocol/limits';
import { NO_SUCH_TERMINAL } from '#protocol/routes';
import { TerminalMessage } from '#protocol/terminal';
import { AppError } from '#protocol/errors';
import type { Remote } from './remote.ts';
import { parseJson } from './validation.ts';

/** With more unsent bytes, the sender is paused. */
const HIGH_WATER_BYTES = 1024 * 1024;

const viewerServer = new WebSocketServer({
  noServer: true,
  maxPayload: MAX_INPUT_BYTES,
  handleProtocols: () => 'tandem',
});

function relayMessages(source: WebSocket, target: WebSocket, convertText: (data: Buffer) => Buffer | string): void {
  const resumeIfDrained = () => source.isPaused && target.bufferedAmount <= HIGH_WATER_BYTES && source.resume();
  source.on('message', (data: Buffer, isBinary) => {
    try {
      target.send(isBinary ? data : convertText(data), { binary: isBinary }, resumeIfDrained);
      if (target.bufferedAmount > HIGH_WATER_BYTES) source.pause();
    } catch {
      source.terminate();
    }
  });
  source.once('close', (code) => {
    // A paused socket would not read the reply to its close frame.
    target.resume();
    target.close(code === NO_SUCH_TERMINAL || code === 1000 ? code : 1001);
  });
}

/** The viewer's upgrade completes only after the remote one, so that no key is accepted that can't be sent. */
export async function relayTerminal(remote: Remote, sessionId: string, request: IncomingMessage, head: Buffer) {
  const { name } = remote.config;
  const terminal = remote.openTerminal(sessionId);
  request.socket.once('close', () => terminal.terminate());

  await new Promise<void>((resolve, reject) => {
    terminal.once('close', () => reject(new AppError('MACHINE_UNREACHABLE', `${name} did not open the terminal.`)));
    // Synchronous, because the first message can follow in the same tick.
    terminal.once('open', () => {
      resolve();
      viewerServer.handleUpgrade(request, request.socket, head, (viewer) => {
        viewer.on('error', () => viewer.terminate());
        relayMessages(viewer, terminal, (data) => data);
        relayMessages(terminal, viewer, (data) => JSON.stringify(parseJson(name, TerminalMessage, data.toString())));
      });
    });
  });
}
