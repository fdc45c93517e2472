/**
 * opencode's signals come from its HTTP API. Events only say which sessions to read, so none is lost while no server runs.
 * All opencode processes share one database, and only events and statuses are specific to a process.
 */
import * as z from 'zod';
import type { Screen } from '#protocol/screen';
import type { AgentSignal, SignalBatch, SignalContext, SignalSource } from '../signals.ts';
import { ApiClient } from './api-client.ts';
import {
  isCompletedResponse,
  Message,
  parseUsage,
  reconcileTurn,
  SessionError,
  SessionStatus,
  TurnState,
} from './messages.ts';
import { ServerAddress } from './server-options.ts';

/** The most recently active sessions that are followed, subagents included. */
const MAX_SESSIONS = 256;

/** One step of a turn adds one message, so a read during a turn needs one page. */
const MESSAGE_PAGE_SIZE = 4;

/** How long after the screen shows a turn's end its last message can take to be complete. */
const MAX_LAG_MS = 500;

const SessionId = z.string().regex(/^\w{1,100}$/);

const SessionInfo = z.object({
  id: SessionId,
  parentID: z.string().optional(),
  title: z.string(),
  time: z.object({ created: z.number() }),
});
type SessionInfo = z.infer<typeof SessionInfo>;

const Cursor = z.object({
  /** Least recently active first. `readUntil` is the creation time of the last message that was counted. */
  sessions: z.array(z.object({ id: SessionId, isSubagent: z.boolean(), readUntil: z.number() })),
  turn: TurnState.optional(),
});
type Cursor = z.infer<typeof Cursor>;

const eventTypePattern = /"type":"(session\.status|session\.error|message\.updated)"/;

const SessionEvent = z.object({
  type: z.enum(['session.status', 'session.error', 'message.updated']),
  properties: z.object({
    sessionID: SessionId,
    status: z.object({ type: z.string() }).optional(),
    error: SessionError.optional(),
  }),
});

/** Most events are text deltas, which are not parsed. */
function parseEvent(data: string): z.infer<typeof SessionEvent> | undefined {
  try {
    return eventTypePattern.test(data) ? SessionEvent.parse(JSON.parse(data)) : undefined;
  } catch {
    return undefined;
  }
}

/** The only session whose title the terminal shows. opencode truncates a long title with an ellipsis. */
function findShownSession(sessions: SessionInfo[], screen: Screen | undefined): SessionInfo | undefined {
  const [, shownTitle, ellipsis] = /^OC \| (.+?)(…)?$/.exec(screen?.title ?? '') ?? [];
  if (!shownTitle) return undefined;
  const matches = sessions.filter(({ title }) => (ellipsis ? title.startsWith(shownTitle) : title === shownTitle));
  return matches.length === 1 ? matches[0] : undefined;
}

class OpencodeSignalSource implements SignalSource {
  readonly maxLagMs = MAX_LAG_MS;
  readonly #context: SignalContext;
  readonly #client: ApiClient;
  readonly #changedSessionIds = new Set<string>();
  readonly #eventErrors = new Map<string, SessionError>();
  #isSubscribed = false;
  /** True until a read with a screen has covered the time before the subscription. */
  #hasMissedEvents = true;

  constructor(context: SignalContext, address: ServerAddress) {
    this.#context = context;
    this.#client = new ApiClient(address);
  }

  async read(storedCursor: unknown, screen: Screen | undefined): Promise<SignalBatch> {
    const cursor: Cursor = Cursor.safeParse(storedCursor).data ?? { sessions: [] };
    if (!this.#isSubscribed) {
      // opencode never answers a connection that it accepts during its startup, which ends before it draws.
      if (cursor.sessions.length === 0 && !screen?.lines.some(Boolean)) return { signals: [], cursor };
      await this.#subscribe();
    }
    if (!this.#hasMissedEvents && this.#changedSessionIds.size === 0) return { signals: [], cursor };

    const sessionIds = [...this.#changedSessionIds];
    const hasMissedEvents = this.#hasMissedEvents;
    this.#changedSessionIds.clear();
    this.#hasMissedEvents &&= !screen;
    try {
      const missedIds = hasMissedEvents ? await this.#listMissedSessionIds(cursor, screen) : [];
      return await this.#readSessions([...missedIds, ...sessionIds], cursor);
    } catch (error) {
      for (const sessionId of sessionIds) this.#changedSessionIds.add(sessionId);
      this.#hasMissedEvents ||= hasMissedEvents;
      throw error;
    }
  }

  close(): void {
    this.#client.close();
  }

  async #subscribe(): Promise<void> {
    await this.#client.subscribe(
      (data) => this.#handleEvent(data),
      () => (this.#isSubscribed = false),
    );
    this.#isSubscribed = true;
    this.#hasMissedEvents = true;
  }

  #handleEvent(data: string): void {
    const event = parseEvent(data);
    if (!event) return;
    const { sessionID, status, error } = event.properties;
    if (error) this.#eventErrors.set(sessionID, error);
    else if (status?.type === 'busy') this.#eventErrors.delete(sessionID);
    this.#changedSessionIds.add(sessionID);
    this.#context.requestRead();
  }

  /** This process's sessions that can have changed without a subscription: the known ones, the shown one, their subagents. */
  async #listMissedSessionIds(cursor: Cursor, screen: Screen | undefined): Promise<string[]> {
    const path = `/session?start=${this.#context.launchedAt}&limit=${MAX_SESSIONS}`;
    const { body: sessions = [] } = await this.#client.getJson(path, z.array(SessionInfo));
    const shownId = findShownSession(sessions, screen)?.id;
    const ownIds = new Set([...cursor.sessions.map(({ id }) => id), ...(shownId ? [shownId] : [])]);
    // A Set's iterator also visits the elements that are added meanwhile.
    for (const parentId of ownIds) for (const { id, parentID } of sessions) if (parentID === parentId) ownIds.add(id);
    return [...ownIds];
  }

  async #readSessions(changedIds: string[], cursor: Cursor): Promise<SignalBatch> {
    const { body: statuses = {} } = await this.#client.getJson('/session/status', z.record(SessionId, SessionStatus));
    const sessions = new Map(cursor.sessions.map((session) => [session.id, session]));
    const signals: AgentSignal[] = [];
    let latest: { id: string; lastMessage: Message } | undefined;

    for (const id of new Set([...changedIds, ...Object.keys(statuses)])) {
      const session = sessions.get(id) ?? (await this.#describeSession(id));
      if (!session) continue;
      const messages = await this.#readMessages(id, session.readUntil);
      const responses = messages.filter(
        (message) => isCompletedResponse(message) && message.info.time.created > session.readUntil,
      );
      signals.push(...responses.flatMap(parseUsage));
      sessions.delete(id);
      sessions.set(id, { ...session, readUntil: responses.at(-1)?.info.time.created ?? session.readUntil });

      const lastMessage = messages.at(-1);
      // A fork that has no prompt of its own ends with a copy, which is older than `readUntil`.
      if (session.isSubagent || !lastMessage || lastMessage.info.time.created < session.readUntil) continue;
      if (lastMessage.info.time.created >= (latest?.lastMessage.info.time.created ?? 0)) latest = { id, lastMessage };
    }

    const snapshot = latest && {
      status: statuses[latest.id],
      lastMessage: latest.lastMessage,
      eventError: this.#eventErrors.get(latest.id),
    };
    const result = snapshot ? reconcileTurn(cursor.turn, snapshot, Date.now()) : { signals: [], turn: cursor.turn };
    return {
      signals: [...signals, ...result.signals],
      cursor: { sessions: [...sessions.values()].slice(-MAX_SESSIONS), turn: result.turn } satisfies Cursor,
    };
  }

  /** A fork copies messages under new ids, with their original times, so those before its creation are not counted. */
  async #describeSession(id: string): Promise<Cursor['sessions'][number] | undefined> {
    const { body: info } = await this.#client.getJson(`/session/${id}`, SessionInfo);
    return (
      info && {
        id,
        isSubagent: info.parentID !== undefined,
        readUntil: Math.max(info.time.created, this.#context.launchedAt) - 1,
      }
    );
  }

  /** The newest messages, oldest first, back to at least the first one after `readUntil`. */
  async #readMessages(id: string, readUntil: number): Promise<Message[]> {
    const messages: Message[] = [];
    const query = new URLSearchParams({ limit: String(MESSAGE_PAGE_SIZE) });
    for (;;) {
      const { body: page = [], nextCursor } = await this.#client.getJson(
        `/session/${id}/message?${query}`,
        z.array(Message),
      );
      messages.unshift(...page);
      if (!nextCursor || (page[0]?.info.time.created ?? 0) <= readUntil) return messages;
      query.set('before', nextCursor);
    }
  }
}

export function createOpencodeSignalSource(context: SignalContext): SignalSource {
  const address = ServerAddress.safeParse(context.config).data;
  // The user's `--port 0` lets opencode choose a port that it does not report.
  if (!address || !(Number(address.port) > 0)) return { read: async (cursor) => ({ signals: [], cursor }) };
  return new OpencodeSignalSource(context, address);
}
