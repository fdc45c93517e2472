/** The protocol between the server and the Session Host: JSON messages over a WebSocket on the host's socket. */
import * as z from 'zod';
import { Screen } from './screen.ts';

/**
 * Increment it only when an existing message changes its meaning, because users must then stop their agents. A new
 * event or optional field needs no change: both sides ignore unknown ones. A new request needs a capability.
 */
export const HOST_PROTOCOL = 1;

/** How long a write can buffer the user's input. The slowest CLI takes seconds to echo the largest paste. */
export const HOLD_TIMEOUT_MS = 15_000;

/** The requests that a host of this protocol may lack. Its `hello` lists those that it implements. */
export const HOST_CAPABILITIES = ['ping'] as const;

export const CONTROL_PATH = '/control';
export const TERMINAL_PATH = '/terminals/';

/** An id is also a file name, so it contains no character that is special in a path. */
export const SessionId = z.string().regex(/^[\w-]{1,128}$/);

/** Both fields are null if the Session's host died, because no process observed the exit status. */
export const Exit = z.object({ code: z.number().nullable(), signal: z.string().nullable() });
export type Exit = z.infer<typeof Exit>;

const NominationCause = z.enum(['start', 'prompt']);

/** Which of an agent's OTLP log records nominate a Conversation. */
export const LogEvents = z.object({
  /** The attribute that holds the Conversation's id. */
  idAttribute: z.string(),
  /** By the record's `event.name` attribute. */
  causeByEventName: z.record(z.string(), NominationCause),
});
export type LogEvents = z.infer<typeof LogEvents>;

export const Launch = z.object({
  id: SessionId,
  /** An opaque label that the host returns unchanged, so that a server can match a Session to its launch request. */
  intent: z.string(),
  command: z.string(),
  args: z.array(z.string()),
  cwd: z.string(),
  /** The complete environment. The host overrides TANDEM_SESSION, TERM and COLORTERM. */
  env: z.record(z.string(), z.string()),
  /** Whether to send `screen` events. */
  watch: z.boolean(),
  /** The bytes of a key that is reported as `submit`, in addition to Enter. */
  submitKey: z.string().optional(),
  /** The secret URL path, such as `/3f9a…/v1/logs`, at which the host receives this Session's OTLP logs. */
  logPath: z.string().optional(),
  /** Required for `logPath` to accept logs. */
  logEvents: LogEvents.optional(),
});
export type Launch = z.infer<typeof Launch>;

export const LaunchResult = z.discriminatedUnion('outcome', [
  z.object({ outcome: z.literal('started'), pid: z.number() }),
  z.object({ outcome: z.literal('failed'), reason: z.string() }),
  /** An earlier host launched this id. `stop` terminates its surviving processes. */
  z.object({ outcome: z.literal('lost') }),
]);
export type LaunchResult = z.infer<typeof LaunchResult>;

export const Write = z.object({
  id: SessionId,
  text: z.string(),
  ifVersion: z.number(),
  /**
   * Buffers the user's input until `release`, a successful write without `hold`, the server's disconnection, or
   * `HOLD_TIMEOUT_MS`.
   */
  hold: z.boolean(),
});
export type Write = z.infer<typeof Write>;

export const WriteResult = z.discriminatedUnion('outcome', [
  z.object({ outcome: z.literal('written') }),
  /** Nothing was written, and any hold is unchanged. `screen` is the current screen, to be checked before a retry. */
  z.object({ outcome: z.literal('changed'), screen: Screen }),
  /** Nothing was written, because the program has ended. */
  z.object({ outcome: z.literal('ended') }),
]);
export type WriteResult = z.infer<typeof WriteResult>;

export const HostedSession = z.object({
  id: SessionId,
  intent: z.string(),
  cwd: z.string(),
  pid: z.number().nullable(),
  /** `lost`: its host died, and some of its processes may have survived. `stop` terminates those. */
  state: z.enum(['live', 'ended', 'lost']),
  exit: Exit.nullable(),
});
export type HostedSession = z.infer<typeof HostedSession>;

/** The fields of `hello` that are the same in every protocol version. */
export const Handshake = z.object({ protocol: z.number(), pid: z.number() });

export const Hello = Handshake.extend({
  type: z.literal('hello'),
  /** Strings, because a newer host lists capabilities that this release doesn't know. */
  capabilities: z.array(z.string()).default([]),
  /** The OTLP receiver's port on 127.0.0.1. */
  logPort: z.number(),
  /** Every Session that has not been acknowledged, those of earlier hosts included. */
  sessions: z.array(HostedSession),
});
export type Hello = z.infer<typeof Hello>;

export const Nomination = z.object({ conversation: z.string(), cause: NominationCause });
export type Nomination = z.infer<typeof Nomination>;

const sessionIdField = { id: SessionId };

/** After `hello` come the unacknowledged nominations and the screen of each live, watched Session. */
export const HostEvent = z.discriminatedUnion('type', [
  Hello,
  z.object({ type: z.literal('screen'), ...sessionIdField, screen: Screen }),
  /** The program's first output. */
  z.object({ type: z.literal('output'), ...sessionIdField }),
  /** The user pressed Enter or the launch's `submitKey`, or Escape or Ctrl-C. */
  z.object({
    type: z.literal('input'),
    ...sessionIdField,
    key: z.enum(['submit', 'interrupt']),
    /** For a single Escape in a watched Session, the screen before it, which shows what Escape was bound to. */
    screenBeforeEscape: Screen.optional(),
  }),
  Nomination.extend({ type: z.literal('nomination'), ...sessionIdField }),
  /** The program and all of its descendants have exited. */
  Exit.extend({ type: z.literal('exit'), ...sessionIdField }),
]);
export type HostEvent = z.infer<typeof HostEvent>;

export const HostRequest = z.discriminatedUnion('type', [
  Launch.extend({ type: z.literal('launch') }),
  Write.extend({ type: z.literal('write') }),
  z.object({ type: z.literal('input'), ...sessionIdField, text: z.string() }),
  z.object({ type: z.literal('screenAfter'), ...sessionIdField, version: z.number(), withinMs: z.number() }),
  z.object({ type: z.literal('acknowledgeNomination'), ...sessionIdField, conversation: z.string() }),
  z.object({ type: z.enum(['stop', 'acknowledge', 'screen', 'release']), ...sessionIdField }),
  z.object({ type: z.enum(['shutdown', 'ping']) }),
]);
export type HostRequest = z.infer<typeof HostRequest>;

export const Call = z.object({ call: z.number(), request: z.unknown() });

export const Reply = z.object({
  type: z.literal('reply'),
  call: z.number(),
  result: z.unknown().optional(),
  error: z.string().optional(),
});
export type Reply = z.infer<typeof Reply>;

/** Messages from a server to the host that it started, over Node's IPC channel. */
export const HandoverMessage = z.discriminatedUnion('type', [
  /** Sent with a viewer's socket, which awaits the upgrade response to `headers`. */
  z.object({ type: z.literal('viewer'), id: z.string(), headers: z.record(z.string(), z.string()) }),
  /** The server has stopped reading from that socket. */
  z.object({ type: z.literal('released') }),
  /** Disconnects every viewer that was handed over. Closing the IPC channel has the same effect. */
  z.object({ type: z.literal('dismiss') }),
]);
export type HandoverMessage = z.infer<typeof HandoverMessage>;
