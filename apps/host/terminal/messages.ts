/** The RPC interfaces between the host's two threads. Calls for one Session are handled in order. */
import type { Screen } from '#protocol/screen';

/** A screen without its version. The main thread assigns the version, because keystrokes also increment it. */
export type ScreenState = Omit<Screen, 'version'>;

export interface Size {
  columns: number;
  rows: number;
}

export interface Snapshot extends Size {
  output: string;
  /** Whether `output` includes all of the scrollback. */
  complete: boolean;
}

/** Implemented by the worker thread. `id` is a Session id. */
export interface TerminalService {
  open(id: string, size: Size, watch: boolean): void;
  write(id: string, text: string): void;
  resize(id: string, size: Size): void;
  getScreenState(id: string): Promise<ScreenState>;
  getSnapshot(id: string, includeScrollback: boolean): Promise<Snapshot>;
  close(id: string): void;
}

/** Implemented by the main thread. */
export interface TerminalEvents {
  /** The worker has dequeued `length` more characters of output. */
  onProgress(id: string, length: number): void;
  onResponse(id: string, text: string): void;
  onChange(id: string, screenState: ScreenState): void;
}
