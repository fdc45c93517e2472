import type { WebSocket } from 'ws';
import * as z from 'zod';
import { NO_SUCH_TERMINAL } from '#protocol/routes';
import { ViewerMessage } from '#protocol/terminal';
import type { Size } from '../terminal/messages.ts';
import { Viewer, type ViewerSource } from './viewer.ts';

const UNSUPPORTED_DATA = 1003;

/** About the size of one socket read. A longer message saves no time, and delays other terminals. */
const MAX_BATCH_LENGTH = 60 * 1024;

/**
 * With several batches in a window, the viewer has received the next one when it finishes rendering the previous one.
 */
const BATCHES_PER_WINDOW = 4;

export interface ViewerTarget extends ViewerSource {
  /**
   * Writes the user's input to the PTY. `onKeystroke` is called first, unless `bytes` has only mouse or focus reports.
   */
  sendInput(bytes: Buffer, onKeystroke: () => void): void;
  resize(size: Size): void;
}

const knownTypes = new Set<string>(ViewerMessage.options.map(({ shape }) => shape.type.value));

/** A message of a newer viewer. */
const UnknownMessage = z
  .object({ type: z.string().refine((type) => !knownTypes.has(type)) })
  .transform(() => ({ type: 'unknown' as const }));

const Message = z.union([ViewerMessage, UnknownMessage]);
type Message = z.infer<typeof Message>;

/** Undefined for a malformed message. */
function parseMessage(data: Buffer): Message | undefined {
  try {
    return Message.parse(JSON.parse(data.toString()));
  } catch {
    return undefined;
  }
}

/**
 * The viewers of one terminal. The active viewer determines the terminal's size and flow control. A viewer becomes
 * active by sending a keystroke or `fit`, by being opened or resized while no other viewer is visible, or when the
 * active viewer is hidden or closed.
 */
export class ViewerGroup {
  readonly #target: ViewerTarget;
  readonly #viewers = new Set<Viewer>();
  #activeViewer: Viewer | undefined;
  #hasEnded = false;

  constructor(target: ViewerTarget) {
    this.#target = target;
  }

  get appliesBackpressure(): boolean {
    return this.#activeViewer?.appliesBackpressure ?? false;
  }

  /** The preferred length of one output message. */
  get batchLength(): number {
    return Math.min(
      Math.ceil((this.#flowControlViewer?.windowSize ?? Infinity) / BATCHES_PER_WINDOW),
      MAX_BATCH_LENGTH,
    );
  }

  /** The active viewer, unless it is hidden. */
  get #flowControlViewer(): Viewer | undefined {
    return this.#activeViewer?.preferredSize && this.#activeViewer;
  }

  add(socket: WebSocket): void {
    const viewer = new Viewer(socket, this.#target);
    this.#viewers.add(viewer);
    if (this.#hasEnded) viewer.end();

    socket.on('message', (data: Buffer, isBinary) => {
      if (isBinary) this.#target.sendInput(data, () => this.#activateViewer(viewer));
      else this.#handleMessage(viewer, parseMessage(data));
    });
    socket.once('close', () => {
      this.#viewers.delete(viewer);
      viewer.close();
      // Deferred, so that viewers that a server restart disconnects together don't pass the size to each other.
      if (viewer.preferredSize || viewer === this.#activeViewer) setImmediate(() => this.#deactivateViewer(viewer));
    });
  }

  send(text: string): void {
    if (this.#viewers.size === 0) return;
    const output = Buffer.from(text);
    for (const viewer of this.#viewers) viewer.send(output, viewer === this.#flowControlViewer);
  }

  handleResize(size: Size): void {
    for (const viewer of this.#viewers) viewer.resize(size);
  }

  end(): void {
    this.#hasEnded = true;
    for (const viewer of this.#viewers) viewer.end();
  }

  disconnectAll(): void {
    for (const viewer of this.#viewers) viewer.close(NO_SUCH_TERMINAL);
  }

  #handleMessage(viewer: Viewer, message: Message | undefined): void {
    switch (message?.type) {
      case 'ack':
        return viewer.acknowledge(message.bytes);
      case 'show':
        viewer.preferredSize = { columns: message.columns, rows: message.rows };
        if (viewer === this.#activeViewer || (!message.resumed && !this.#findOtherVisibleViewer(viewer)))
          this.#activateViewer(viewer);
        return;
      case 'hide':
        if (!viewer.preferredSize) return;
        viewer.preferredSize = undefined;
        return this.#deactivateViewer(viewer);
      case 'fit':
        return this.#activateViewer(viewer);
      case 'unknown':
        return;
      case undefined:
        return viewer.close(UNSUPPORTED_DATA);
    }
  }

  /** The most recently connected one. */
  #findOtherVisibleViewer(viewer: Viewer): Viewer | undefined {
    return [...this.#viewers].findLast((other) => other !== viewer && other.isVisible);
  }

  /** Passes the size to a visible viewer, unless a viewer other than `viewer` is active. */
  #deactivateViewer(viewer: Viewer): void {
    if (this.#activeViewer && this.#activeViewer !== viewer) return;
    this.#activeViewer = undefined;
    const successor = this.#findOtherVisibleViewer(viewer);
    if (successor) this.#activateViewer(successor);
  }

  #activateViewer(viewer: Viewer): void {
    this.#activeViewer = viewer;
    if (viewer.preferredSize) this.#target.resize(viewer.preferredSize);
  }
}
