import type { Colors } from '#shared/node/terminal-colors';
import { getChunkLength } from '#shared/terminal/output-limits';
import type { TerminalEvents, TerminalService, Size } from './messages.ts';
import { HeadlessTerminal } from './headless-terminal.ts';
import { OperationQueue } from './operation-queue.ts';

/** Progress is reported in steps, so that an echoed key doesn't wake the main thread a second time. */
const PROGRESS_STEP_LENGTH = 32 * 1024;

interface Entry {
  terminal: HeadlessTerminal;
  queue: OperationQueue;
  /** The size after the last enqueued resize. */
  size: Size;
  unreportedLength: number;
}

/**
 * Holds every Session's headless terminal. Calls for one Session run in order, and none waits for another Session's
 * backlog.
 */
export function createTerminalService(events: TerminalEvents, getColors: () => Colors): TerminalService {
  const entries = new Map<string, Entry>();

  function getEntry(id: string): Entry {
    const entry = entries.get(id);
    if (!entry) throw new Error(`Session ${id} has no terminal in the worker thread.`);
    return entry;
  }

  /** Joins the responses to consecutive queries, so that many queries produce few messages. */
  function createResponseBatcher(id: string): (text: string) => void {
    const responses: string[] = [];
    return (text) => {
      if (responses.push(text) === 1) queueMicrotask(() => events.onResponse(id, responses.splice(0).join('')));
    };
  }

  function reportProgress(id: string, entry: Entry, length: number): void {
    entry.unreportedLength += length;
    if (entry.unreportedLength < PROGRESS_STEP_LENGTH) return;
    events.onProgress(id, entry.unreportedLength);
    entry.unreportedLength = 0;
  }

  function enqueueRequest<Result>(
    id: string,
    request: (terminal: HeadlessTerminal) => Result | Promise<Result>,
  ): Promise<Result> {
    const { terminal, queue } = getEntry(id);
    return new Promise((resolve) => queue.enqueue(() => resolve(Promise.try(request, terminal))));
  }

  return {
    open(id, size, watch) {
      const terminal = new HeadlessTerminal({
        size,
        getColors,
        onResponse: createResponseBatcher(id),
        onChange: watch ? (screenState) => events.onChange(id, screenState) : undefined,
      });
      entries.set(id, { terminal, queue: new OperationQueue(), size, unreportedLength: 0 });
    },

    write(id, text) {
      const entry = entries.get(id);
      if (!entry) return;
      entry.queue.enqueue(() => reportProgress(id, entry, text.length));
      const chunkLength = getChunkLength(entry.size.columns, entry.size.rows);
      for (let start = 0; start < text.length; start += chunkLength) {
        entry.queue.enqueue(() => entry.terminal.write(text.slice(start, start + chunkLength)));
      }
    },

    resize(id, size) {
      const entry = getEntry(id);
      entry.size = size;
      entry.queue.enqueue(() => entry.terminal.resize(size));
    },

    getScreenState: (id) =>
      enqueueRequest(id, (terminal) => new Promise((resolve) => terminal.requestScreenState(resolve))),

    getSnapshot: (id, includeScrollback) => enqueueRequest(id, (terminal) => terminal.getSnapshot(includeScrollback)),

    close(id) {
      const { terminal, queue } = getEntry(id);
      entries.delete(id);
      queue.enqueue(() => terminal.dispose());
    },
  };
}
