/**
 * The worker thread that parses all output, so that bulk output in one terminal never delays a keystroke in another.
 */
import { parentPort, workerData } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import { readColors } from '#shared/node/terminal-colors';
import type { TerminalEvents, TerminalService } from './terminal/messages.ts';
import { createTerminalService } from './terminal/service.ts';

const dataDirectory = String(workerData);

const service = createTerminalService(
  {
    onProgress: (id, length) => void rpc.onProgress.asEvent(id, length),
    onResponse: (id, text) => void rpc.onResponse.asEvent(id, text),
    onChange: (id, screenState) => void rpc.onChange.asEvent(id, screenState),
  },
  () => readColors(dataDirectory),
);

const rpc = createBirpc<TerminalEvents, TerminalService>(service, {
  post: (message) => parentPort?.postMessage(message),
  on: (listener) => void parentPort?.on('message', listener),
});

// An error in one terminal must not terminate the thread that the others share.
process.on('uncaughtException', (error) => console.error(error));
