import { EventEmitter } from 'node:events';
import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { TaskEvent } from '#machines/events';
import { isShellSessionId } from '#machines/selectors/derived-state';
import { hasSessionEnded } from '#machines/selectors/task-state';
import { findActor, listActors, isInState } from '#machines/engine/system';
import { isPromptScreen } from '#machines/vocabulary';
import type { Exit, Hello, HostedSession } from '#protocol/host';
import type { Screen } from '#protocol/screen';
import { AppError } from '#protocol/errors';
import type { ServerInfo } from '#protocol/workspace';
import { withMutex } from '#shared/node/mutex';
import { PATTERN_TIMEOUT_PREFIX } from '../agents/generic/user-pattern.ts';
import { limitMessage } from '../agents/signals.ts';
import type { ConversationVerifier } from '../conversations/verifier.ts';
import { getPathInside } from '../git/paths.ts';
import { HostClient, type HostClientEvent } from '../host/client.ts';
import { HostTimeoutError, HostVersionError } from '../host/connection.ts';
import { createText } from '../database/text-repository.ts';
import type { EventFactory } from '../runtime/apply.ts';
import { COMMIT_RETRY_MS, type Runtime } from '../runtime/runtime.ts';
import type { StoredTask } from '../database/task-repository.ts';
import { getSessionDirectory } from '../storage/directories.ts';
import { getLaunchLabel } from './launcher.ts';
import { Orphans } from './orphans.ts';
import { loadProfile, type LoadedProfile } from './profile.ts';
import type { SignalService } from './signal-service.ts';
import { StateTracker, type ScreenState } from './state-tracker.ts';

interface Dependencies {
  dataDirectory: string;
  runtime: Runtime;
  verifier: ConversationVerifier;
  signals: SignalService;
  /** Queues the reports that were spooled while no server ran. They must commit before their Session's exit. */
  drainSpool: () => void;
}

/** The host is not a child process, so its exit is detected by polling. */
const HOST_EXIT_POLL_INTERVAL_MS = 100;

/** Several times the host's grace period before it kills its Sessions. */
const HOST_EXIT_TIMEOUT_MS = 30_000;

/** A Session id has the form `<task id>-<slot>-<generation>`. */
export const parseTaskId = (session: string) => session.replace(/-[^-]+-\d+$/, '');

/** Synchronises the charts with the Session Host: converts its messages to events, and reconciles after a restart. */
export class Supervisor extends EventEmitter<{ change: [] }> {
  readonly host: HostClient;
  hostState: ServerInfo['host'] = { state: 'stopped', pid: null };
  readonly orphans = new Orphans((session) => this.getSessionDirectory(session));

  readonly #dependencies: Dependencies;
  readonly #trackers = new Map<string, StateTracker>();
  /** Sessions whose exit failed to commit. The host retains each until it is acknowledged. */
  readonly #uncommittedExits = new Set<string>();
  #reconciled: Promise<unknown> = Promise.resolve();

  constructor(dependencies: Dependencies) {
    super();
    this.#dependencies = dependencies;
    this.host = new HostClient(dependencies.dataDirectory, (event) =>
      this.#reportRejection(this.#handleHostEvent(event)),
    );
  }

  /** Reconciles every stored Session with the host. Starts no host, and terminates no hosted process. */
  async reconcile(): Promise<void> {
    try {
      if (!(await this.host.connect())) this.#reconciled = this.#reconcileSessions(undefined);
      await this.#reconciled;
    } catch (error) {
      // After a timeout the client keeps connecting, and its `hello` or `disconnected` event reconciles.
      if (error instanceof HostVersionError) this.#setHostState({ state: 'incompatible', pid: error.pid });
      else if (!(error instanceof HostTimeoutError)) throw error;
    }
  }

  /** Sends SIGTERM, since an incompatible host accepts no request. The next host terminates any remaining processes. */
  async endIncompatibleHost(): Promise<void> {
    await this.reconcile();
    const { state, pid } = this.hostState;
    if (state !== 'incompatible' || pid === null) return;
    process.kill(pid, 'SIGTERM');

    for (
      const deadline = Date.now() + HOST_EXIT_TIMEOUT_MS;
      Date.now() < deadline;
      await sleep(HOST_EXIT_POLL_INTERVAL_MS)
    ) {
      await this.reconcile();
      if (this.hostState.state === 'running' || this.hostState.state === 'stopped') return;
    }
    throw new AppError(
      'HOST_INCOMPATIBLE',
      `Timed out after ${HOST_EXIT_TIMEOUT_MS} ms waiting for the incompatible Session Host (process ${pid}) to exit.`,
    );
  }

  /** Returns undefined for a Session that had ended before its tracker was first needed. */
  getTracker(session: string): StateTracker | undefined {
    const existing = this.#trackers.get(session);
    if (existing) return existing;

    const task = this.#dependencies.runtime.find(parseTaskId(session));
    const actor = task && findActor(task.system, `session:${session}`);
    if (!actor || hasSessionEnded(actor)) return undefined;

    const { resume, reading } = actor.context;
    const profile = loadProfile(this.getSessionDirectory(session));
    const tracker = new StateTracker(
      profile,
      !resume && !profile.isRoleDeferred && !isPromptScreen(reading?.kind),
      (screenState) => this.#recordScreenState(session, screenState),
      this.#createSignalReader(session, profile),
    );
    this.#trackers.set(session, tracker);
    return tracker;
  }

  getProfile(session: string): LoadedProfile {
    return this.getTracker(session)?.profile ?? loadProfile(this.getSessionDirectory(session));
  }

  getSessionDirectory(session: string): string {
    return getSessionDirectory(this.#dependencies.dataDirectory, parseTaskId(session), session);
  }

  createStartedEvent(session: string, pid: number): TaskEvent {
    const { adapter, startupSeconds, isRoleDeferred } = this.getProfile(session);
    return {
      type: 'session.started',
      session,
      pid,
      requiresRoleInput: adapter?.role === 'typed',
      startupSeconds,
      ...(isRoleDeferred && { isRoleDeferred }),
    };
  }

  /** Fetches the current screen of `session`, and queues an event with its classification. */
  async refreshScreen(session: string): Promise<Screen | undefined> {
    const screen = await this.host.readScreen(session);
    const tracker = this.getTracker(session);
    if (screen && tracker?.profile.adapter) await tracker.handleScreen(screen, true);
    return screen;
  }

  dismissOrphan(session: string): void {
    this.orphans.dismiss(session);
    this.emit('change');
  }

  /** Frees the tracker, the host entry and the directory of a Session whose exit has been committed. */
  async release(session: string): Promise<void> {
    this.#trackers.get(session)?.stop();
    this.#trackers.delete(session);
    if (this.orphans.has(session) || this.#uncommittedExits.has(session)) return;
    if (this.#dependencies.runtime.unreadable.has(parseTaskId(session))) return;

    // The exit event and the `stop` effect both release a Session.
    await withMutex(`release:${session}`, async () => {
      const directory = this.getSessionDirectory(session);
      const reader = this.#createSignalReader(session, loadProfile(directory));
      // The records of the last requests can be unread, above all if the process ended while no server ran.
      await reader?.read();
      reader?.stop();
      await this.host.acknowledge(session);
      await rm(directory, { recursive: true, force: true });
      if (reader) await this.#dependencies.signals.deleteCursor(parseTaskId(session), session);
    });
  }

  close(): void {
    this.host.close();
    for (const tracker of this.#trackers.values()) tracker.stop();
  }

  async #handleHostEvent(event: HostClientEvent): Promise<unknown> {
    if (event.type === 'hello') return (this.#reconciled = this.#reconcileSessions(event));
    if (event.type === 'disconnected') return this.reconcile();
    if (event.type === 'unresponsive') return this.#setHostState({ ...this.hostState, state: 'unresponsive' });
    if (event.type === 'responsive') return this.#setHostState({ ...this.hostState, state: 'running' });

    const session = event.id;
    if (event.type === 'exit') return this.#handleExit(session, event);
    // No chart depends on a shell's screen or keys, and each event is a commit.
    if (this.orphans.has(session) || isShellSessionId(session)) return;

    switch (event.type) {
      case 'screen':
        return this.getTracker(session)?.handleScreen(event.screen);
      case 'output':
        return this.#recordEvent(session, { type: 'session.output', session });
      case 'input':
        if (event.screenBeforeEscape && this.getProfile(session).adapter?.consumesEscape?.(event.screenBeforeEscape))
          return;
        if (event.key === 'interrupt') this.getTracker(session)?.handleInterruptKey();
        return this.#recordEvent(session, { type: 'session.input', session, key: event.key });
      case 'nomination':
        await this.#verifyCandidate(session, event.conversation);
        return this.host.acknowledgeNomination(session, event.conversation);
    }
  }

  /** Everything is queued before the first `await`, and so before the events that follow `hello`. */
  #reconcileSessions(hello: Hello | undefined): Promise<unknown> {
    const unmatchedSessions = new Map(hello?.sessions.map((hosted) => [hosted.id, hosted]));
    const pending: Promise<unknown>[] = [];
    this.#dependencies.drainSpool();

    for (const task of this.#dependencies.runtime.active) {
      for (const actor of listActors(task.system, 'session').filter((session) => !hasSessionEnded(session))) {
        const hosted = unmatchedSessions.get(actor.context.session);
        const isMatch =
          hosted?.intent === getLaunchLabel(task, actor.context) &&
          getPathInside(task.metadata.cwd, hosted.cwd) !== undefined;
        if (isMatch) unmatchedSessions.delete(hosted.id);
        pending.push(isMatch ? this.#adoptSession(hosted) : this.#handleMissingSession(actor.context.session, hosted));
      }
    }

    this.orphans.replaceAll(
      [...unmatchedSessions.values()].flatMap(({ id, state, cwd, pid }) =>
        state === 'live' && pid !== null ? { sessionId: id, cwd, pid } : [],
      ),
    );
    for (const id of unmatchedSessions.keys()) this.#reportRejection(this.release(id));
    this.#setHostState({ state: hello ? 'running' : 'stopped', pid: hello?.pid ?? null });
    return Promise.all(pending);
  }

  async #adoptSession({ id: session, state, pid, exit }: HostedSession): Promise<unknown> {
    if (state === 'live' && pid !== null) return this.#recordEvent(session, this.createStartedEvent(session, pid));
    if (state === 'lost') return this.#recordEvent(session, { type: 'session.lost', session });
    // Cache the profile: the nominations that follow `hello` need it after the Session's directory is deleted.
    this.getTracker(session);
    return this.#handleExit(session, exit ?? { code: null, signal: null });
  }

  /** Handles a stored Session that the host does not have. One that is not launched yet is left to the outbox. */
  #handleMissingSession(session: string, mismatchedSession: HostedSession | undefined): Promise<unknown> {
    // A stop by id would terminate the other process, which is an orphan that only the user may end.
    if (mismatchedSession)
      return this.#recordEvent(session, { type: 'session.exited', session, code: null, signal: null });
    return this.#recordEvent(session, ({ system }) => {
      const actor = findActor(system, `session:${session}`);
      return actor && isInState(actor, 'running') ? { type: 'session.lost', session } : undefined;
    });
  }

  async #handleExit(session: string, { code, signal }: Exit): Promise<void> {
    if (this.orphans.remove(session)) this.emit('change');
    this.#dependencies.drainSpool();
    const event = { type: 'session.exited', session, code, signal } as const;
    if (await this.#dependencies.runtime.tryCommit(parseTaskId(session), { event })) {
      this.#uncommittedExits.delete(session);
      return this.release(session);
    }
    this.#uncommittedExits.add(session);
    setTimeout(() => this.#reportRejection(this.#handleExit(session, { code, signal })), COMMIT_RETRY_MS).unref();
  }

  async #verifyCandidate(session: string, candidate: string): Promise<void> {
    const profile = this.getProfile(session);
    await this.#dependencies.verifier.verify({ task: parseTaskId(session), session, profile, candidate });
  }

  #recordScreenState(session: string, { question, ...screenState }: ScreenState): void {
    const text = question ? createText(limitMessage(question)) : undefined;
    const event: EventFactory = ({ system }) => {
      const stored = findActor(system, `session:${session}`)?.context;
      const isUnchanged =
        !text &&
        isDeepStrictEqual(stored?.reading, screenState.reading) &&
        stored?.titlePrefix === screenState.titlePrefix;
      return isUnchanged
        ? undefined
        : { type: 'session.screen', session, ...screenState, ...(text && { text: text.id }) };
    };
    void this.#dependencies.runtime.recordEvent(parseTaskId(session), { event, text });
    if (screenState.reading.rule.startsWith(PATTERN_TIMEOUT_PREFIX))
      this.#dependencies.runtime.emit('unexpectedError', `Session ${session}: ${screenState.reading.rule}.`);
    if (screenState.titlePrefix) this.#reportRejection(this.#verifyCandidate(session, screenState.titlePrefix));
  }

  #createSignalReader(session: string, profile: LoadedProfile) {
    const location = { taskId: parseTaskId(session), session, sessionDirectory: this.getSessionDirectory(session) };
    return this.#dependencies.signals.createReader(location, profile);
  }

  #recordEvent(session: string, event: TaskEvent | ((task: StoredTask) => TaskEvent | undefined)): Promise<unknown> {
    return this.#dependencies.runtime.recordEvent(parseTaskId(session), { event });
  }

  #setHostState(state: ServerInfo['host']): void {
    this.hostState = state;
    this.emit('change');
  }

  #reportRejection(pending: Promise<unknown>): void {
    pending.catch((error: unknown) => this.#dependencies.runtime.emit('unexpectedError', error));
  }
}
