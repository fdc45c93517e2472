import type { RecordVerdict } from '#machines/vocabulary';
import type { LogEvents } from '#protocol/host';
import type { AgentCall } from '#protocol/tools';
import type { ProcessEntry } from '#shared/node/process-table';

/** A primary Conversation, as the picker lists it. */
export interface ConversationSummary {
  id: string;
  /** Null if the CLI has neither a name nor a prompt for it. */
  title: string | null;
  /** In epoch milliseconds. */
  updatedAt: number;
  /** The working directory in its record. */
  directory: string;
}

/**
 * How Tandem finds, verifies and resumes one CLI's Conversations. An agent can plan only if its adapter has this.
 * `home` is the directory under which the CLI stores its records. A Session resumes through `LaunchRequest.resume`.
 */
export interface ConversationAdapter {
  /** The variable that selects `home`. Tandem sets it to resume a Conversation from a `home` of an earlier launch. */
  homeVariable: string;
  /** The command line that resumes a Conversation outside Tandem, without the id. */
  resumeCommand: string;
  /** The `home` of a process with `env` and `cwd`. */
  getHome(env: Record<string, string | undefined>, cwd: string): string;

  /** The id of the Conversation that the terminal's `title` names, or a prefix of it. */
  parseTitle?(title: string): string | undefined;
  /** The OTLP log records that name a Conversation. Without it, a launch gets no `logEndpoint`. */
  logEvents?: LogEvents;
  /** The id of the Conversation that made `call`. A subagent's is another id than its parent's. */
  identifyCaller(
    call: Pick<AgentCall, 'thread' | 'toolUseId' | 'idVariables'>,
    sessionDirectory: string,
    home?: string,
  ): Promise<string | undefined> | string | undefined;

  /** Expands `prefix` to a Conversation's id, if exactly one id matches. Required with `parseTitle`. */
  findByPrefix?(query: { home: string; prefix: string }): Promise<string | undefined>;
  /** Validates the record of Conversation `id`, a lower-case UUID, for a Task whose directory is `cwd`. */
  checkRecord(query: { home: string; id: string; cwd: string }): Promise<RecordVerdict>;
  /** The working directory in the record of Conversation `id`, if it is a primary one. */
  findDirectory(query: { home: string; id: string }): Promise<string | undefined>;
  /** The processes that have Conversation `id` open. For a CLI that does not lock its Conversations itself. */
  listOwnerProcesses?(query: { home: string; id: string }): Promise<ProcessEntry[]>;
  /**
   * The `limit` most recently updated Conversations of `directory`, a canonical path, and its subdirectories, newest
   * first. Those of Tandem's executors are omitted.
   */
  list(query: { home: string; directory: string; limit: number }): Promise<ConversationSummary[]>;
}
