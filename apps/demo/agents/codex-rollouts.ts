import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { acquireLock } from '#shared/node/lock';
import type { Entry } from './drawing.ts';
import type { Behaviour } from './script.ts';

const origins = {
  primary: { source: 'cli', thread_source: 'user' },
  sideChat: { source: 'cli', thread_source: 'tui_side_chat' },
  subagent: { source: { subagent: { thread_spawn: { depth: 1 } } }, thread_source: 'subagent' },
};

const errorInfoByKind = {
  usageLimit: 'usage_limit_exceeded',
  server: 'internal_server_error',
  auth: 'unauthorized',
  other: 'other',
};

export interface Thread {
  id: string;
  cwd: string;
  kind?: keyof typeof origins;
  parent?: string;
  forkedFrom?: string;
}

/** A version 7 UUID, which starts with the time. */
export function generateThreadId(): string {
  const time = Date.now().toString(16).padStart(12, '0');
  return `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID().slice(15)}`;
}

/** The rollout files in one `CODEX_HOME`, in Codex's directory layout. */
export class RolloutStore {
  readonly #codexHome: string;

  constructor(codexHome: string) {
    this.#codexHome = codexHome;
  }

  /** Creates a rollout file and returns its path. A thread that already has one gets another, as after a rewind. */
  create({ id, cwd, kind = 'primary', parent = id, forkedFrom }: Thread, type = 'session_meta'): string {
    const timestamp = new Date().toISOString();
    const directory = join(this.#codexHome, 'sessions', ...timestamp.slice(0, 10).split('-'));
    const suffix = this.findLatest(id) ? `_${generateThreadId()}` : '';
    const path = join(directory, `rollout-${timestamp.slice(0, 19).replaceAll(':', '-')}-${id}${suffix}.jsonl`);

    const payload = {
      id,
      session_id: parent,
      timestamp,
      cwd,
      originator: 'codex-tui',
      forked_from_id: forkedFrom,
      ...origins[kind],
    };
    mkdirSync(directory, { recursive: true });
    writeFileSync(path, `${JSON.stringify({ timestamp, type, payload })}\n`);
    return path;
  }

  findLatest(id: string, subdirectory: 'sessions' | 'archived_sessions' = 'sessions'): string | undefined {
    const directory = join(this.#codexHome, subdirectory);
    const names = existsSync(directory) ? readdirSync(directory, { recursive: true, encoding: 'utf8' }) : [];
    const name = names.filter((candidate) => basename(candidate).includes(`-${id}`)).sort();
    return name.map((file) => join(directory, file)).at(-1);
  }

  append(path: string, entry: Entry): void {
    appendFileSync(path, `${JSON.stringify({ type: 'response_item', payload: entry })}\n`);
  }

  appendEvent(path: string, payload: object): void {
    appendFileSync(path, `${JSON.stringify({ timestamp: new Date().toISOString(), type: 'event_msg', payload })}\n`);
  }

  appendTurnEnd(path: string, lastMessage: string | undefined, error: Behaviour['turnError']): void {
    if (!error) return this.appendEvent(path, { type: 'task_complete', last_agent_message: lastMessage });
    if (error.resetsAt) {
      const primary = { used_percent: 100, window_minutes: 300, resets_at: error.resetsAt / 1000 };
      this.appendEvent(path, { type: 'token_count', rate_limits: { limit_id: 'codex', primary } });
    }
    const { message, kind } = error;
    this.appendEvent(path, { type: 'task_complete', error: { message, codex_error_info: errorInfoByKind[kind] } });
  }

  readHistory(path: string): Entry[] {
    const lines = readFileSync(path, 'utf8').split('\n').slice(1, -1);
    const records = lines.map((line): { type: string; payload: Entry } => JSON.parse(line));
    return records.flatMap(({ type, payload }) => (type === 'response_item' ? payload : []));
  }

  /** Acquires the thread's writer lock. Returns undefined if another process holds it. */
  lock(id: string): ReturnType<typeof acquireLock> {
    const directory = join(this.#codexHome, 'thread-writer-locks');
    mkdirSync(directory, { recursive: true });
    return acquireLock(join(directory, `${id}.lock`));
  }
}
