import type { Exit, HostedSession, HostEvent, Launch, LaunchResult, LogEvents, Nomination } from '#protocol/host';
import type { LastKeystroke } from './pty/output-throttle.ts';
import { type LaunchRecord, LaunchRecordStore } from './launch-records.ts';
import { extractNominations } from './otlp/receiver.ts';
import type { TerminalWorker } from './terminal/terminal-worker.ts';
import { terminateProcessTree } from './pty/process-tree.ts';
import { Session } from './session.ts';

/** The number of ended Sessions whose last screens are retained, at about 0.5 MB each. */
const MAX_ENDED_SCREENS = 40;

/** The limit on one Session's unacknowledged nominations. Each subagent and title thread adds one. */
const MAX_NOMINATIONS = 256;

/** A Session whose exit the server has not acknowledged. */
interface Entry extends LaunchRecord {
  /** Set if this host launched the Session. */
  pid?: number;
  /** Resolves when the `exit` event has been emitted. */
  exitReported?: Promise<void>;
}

/** Synchronous unless the pid is still unknown, as it is at first on Windows. */
function getLaunchResult(session: Session): LaunchResult | Promise<LaunchResult> {
  if (session.pid > 0) return { outcome: 'started', pid: session.pid };
  return session.spawned.then(async (pid): Promise<LaunchResult> => {
    if (pid !== undefined) return { outcome: 'started', pid };
    const { code } = await session.ended;
    return { outcome: 'failed', reason: `The process could not be created (error code ${code}).` };
  });
}

/** Every Session of a data directory: live, ended, or inherited from an earlier host. */
export class Sessions {
  readonly #worker: TerminalWorker;
  readonly #lastKeystroke: LastKeystroke = { time: -Infinity };
  readonly #emit: (event: HostEvent) => void;
  readonly #launchRecords: LaunchRecordStore;
  readonly #entries: Map<string, Entry>;
  readonly #liveSessions = new Map<string, Session>();
  /** Oldest first. */
  readonly #endedSessions = new Map<string, Session>();
  readonly #logSourceByPath = new Map<string, { id: string; logEvents: LogEvents }>();

  constructor(dataDirectory: string, worker: TerminalWorker, emit: (event: HostEvent) => void) {
    this.#worker = worker;
    this.#emit = emit;
    this.#launchRecords = new LaunchRecordStore(dataDirectory);
    this.#entries = this.#launchRecords.readAll();
  }

  get hasLiveSession(): boolean {
    return this.#liveSessions.size > 0;
  }

  /** Returns a live Session, or an ended one whose last screen is retained. */
  get(id: string): Session | undefined {
    return this.#liveSessions.get(id) ?? this.#endedSessions.get(id);
  }

  list(): HostedSession[] {
    return [...this.#entries].map(([id, { intent, cwd, pid, root, exit }]) => ({
      id,
      intent,
      cwd,
      pid: pid ?? root?.pid ?? null,
      state: exit ? 'ended' : this.#liveSessions.has(id) ? 'live' : 'lost',
      exit: exit ?? null,
    }));
  }

  /** Yields the events for a newly connected server: unacknowledged nominations and the last reported screens. */
  *listPendingEvents(): Generator<HostEvent> {
    for (const [id, { nominations }] of this.#entries) {
      for (const nomination of nominations) yield { type: 'nomination', id, ...nomination };
      const screen = this.#liveSessions.get(id)?.lastReportedScreen;
      if (screen) yield { type: 'screen', id, screen };
    }
  }

  launch(launch: Launch): LaunchResult | Promise<LaunchResult> {
    const { id, intent, cwd, logPath, logEvents } = launch;
    const existing = this.get(id);
    if (existing) return getLaunchResult(existing);
    const pid = this.#entries.get(id)?.pid;
    if (pid !== undefined) return { outcome: 'started', pid };
    if (this.#entries.has(id)) return { outcome: 'lost' };

    const entry: Entry = { intent, cwd, nominations: [] };
    let session: Session;
    try {
      this.#launchRecords.create(id, entry);
      session = new Session(launch, this.#worker, this.#lastKeystroke, this.#emit);
    } catch (error) {
      this.#launchRecords.remove(id);
      return { outcome: 'failed', reason: error instanceof Error ? error.message : String(error) };
    }

    this.#entries.set(id, entry);
    this.#liveSessions.set(id, session);
    if (logPath && logEvents) this.#logSourceByPath.set(logPath, { id, logEvents });
    void session.root.then((root) => this.#launchRecords.append(id, { root }));

    entry.pid = session.pid;
    void session.spawned.then((pid) => (entry.pid = pid));
    entry.exitReported = session.ended.then((exit) => {
      if (logPath) this.#logSourceByPath.delete(logPath);
      this.#retainEndedSession(id, session);
      this.#recordExit(id, entry, exit);
    });
    return getLaunchResult(session);
  }

  /** Emits the Session's `exit` event before it resolves, even if that event was emitted earlier. */
  async stop(id: string): Promise<void> {
    const entry = this.#entries.get(id);
    if (!entry) return;
    if (entry.exit) return this.#emit({ type: 'exit', id, ...entry.exit });

    entry.exitReported ??= terminateProcessTree({ sessionId: id, root: entry.root }).then(() =>
      this.#recordExit(id, entry, { code: null, signal: null }),
    );
    await Promise.all([this.#liveSessions.get(id)?.stop(), entry.exitReported]);
  }

  async stopAll(): Promise<void> {
    const activeEntries = [...this.#entries].filter(([, entry]) => !entry.exit);
    await Promise.all(activeEntries.map(([id]) => this.stop(id)));
  }

  releaseAll(): void {
    for (const session of this.#liveSessions.values()) session.release();
  }

  acknowledge(id: string): void {
    if (this.#liveSessions.has(id))
      throw new Error(`Cannot acknowledge the exit of Session ${id}: it is still running.`);
    this.#entries.delete(id);
    this.#launchRecords.remove(id);
  }

  /** Returns the handler for OTLP batches of the Session whose `logPath` is `path`, or undefined if there is none. */
  getLogBatchHandler(path: string): ((batch: unknown) => void) | undefined {
    const source = this.#logSourceByPath.get(path);
    if (!source) return undefined;

    return (batch) => {
      for (const nomination of extractNominations(batch, source.logEvents)) this.#addNomination(source.id, nomination);
    };
  }

  #addNomination(id: string, nomination: Nomination): void {
    this.acknowledgeNomination(id, nomination.conversation);
    const nominations = this.#entries.get(id)?.nominations ?? [];
    if (nominations.push(nomination) > MAX_NOMINATIONS) nominations.shift();
    this.#emit({ type: 'nomination', id, ...nomination });
  }

  acknowledgeNomination(id: string, conversation: string): void {
    const entry = this.#entries.get(id);
    if (entry) entry.nominations = entry.nominations.filter((other) => other.conversation !== conversation);
  }

  /** Persists the exit and the nominations, so that the host can exit without waiting for a server to reconnect. */
  #recordExit(id: string, entry: Entry, exit: Exit): void {
    entry.exit = exit;
    if (this.#entries.has(id)) this.#launchRecords.append(id, { exit, nominations: entry.nominations });
    this.#emit({ type: 'exit', id, ...exit });
  }

  #retainEndedSession(id: string, session: Session): void {
    this.#liveSessions.delete(id);
    this.#endedSessions.set(id, session);

    for (const [evictedId, evictedSession] of this.#endedSessions) {
      if (this.#endedSessions.size <= MAX_ENDED_SCREENS) break;
      this.#endedSessions.delete(evictedId);
      evictedSession.viewers.disconnectAll();
      this.#worker.close(evictedId);
    }
  }
}
