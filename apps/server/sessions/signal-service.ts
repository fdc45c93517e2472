/** Connects the Sessions' signal sources to the charts, the usage listener and the stored cursors. */
import { limitMessage, type AgentSignal, type UsageListener } from '../agents/signals.ts';
import type { ConversationVerifier } from '../conversations/verifier.ts';
import type { Database } from '../database/database.ts';
import { createText } from '../database/text-repository.ts';
import type { Submission } from '../runtime/apply.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { LoadedProfile } from './profile.ts';
import { SignalReader, type ReaderState } from './signal-reader.ts';

interface SessionLocation {
  taskId: string;
  session: string;
  sessionDirectory: string;
}

/** Usage and quota enter no chart, because each chart event costs a log row. */
function toSubmissions(signal: AgentSignal, session: string, { adapter }: LoadedProfile): Submission[] {
  // A role in the system prompt survives a cleared context.
  if (signal.type === 'contextCleared' && adapter?.role !== 'systemPrompt')
    return [{ event: { type: 'session.contextCleared', session } }];
  if (signal.type === 'turnStarted') return [{ event: { type: 'session.turnStarted', session } }];
  if (signal.type !== 'turnEnded') return [];

  const content = limitMessage(signal.error?.message ?? signal.lastMessage ?? '');
  const text = content ? createText(content) : undefined;
  const error = signal.error && {
    kind: signal.error.kind,
    resetsAt: signal.error.resetsAt ?? null,
    continuesByItself: signal.error.continuesByItself ?? false,
  };
  const turnEnd: Submission = {
    event: { type: 'session.turnEnded', session, ...(text && { text: text.id }), ...(error && { error }) },
    text,
  };
  // The Session Host recognises only Escape and Ctrl-C, and a key map can name another key.
  return signal.isInterrupted
    ? [{ event: { type: 'session.input', session, key: 'interrupt', isRecorded: true } }, turnEnd]
    : [turnEnd];
}

export class SignalService {
  readonly #database: Database;
  readonly #runtime: Runtime;
  readonly #verifier: ConversationVerifier;
  readonly #onUsage: UsageListener;

  constructor(database: Database, runtime: Runtime, verifier: ConversationVerifier, onUsage: UsageListener) {
    this.#database = database;
    this.#runtime = runtime;
    this.#verifier = verifier;
    this.#onUsage = onUsage;
  }

  /** Returns undefined if the Session's CLI reports no signals. */
  createReader(
    { taskId, session, sessionDirectory }: SessionLocation,
    profile: LoadedProfile,
  ): SignalReader | undefined {
    const createSource = profile.adapter?.signals;
    if (!createSource || !profile.signals) return undefined;
    const { slot, agent, ...context } = profile.signals;

    const storeSignals = (signals: AgentSignal[], state: ReaderState) => {
      for (const signal of signals) {
        if (signal.type === 'usage' || signal.type === 'quota') this.#onUsage(signal, { taskId, slot, session, agent });
      }
      this.#database.run(
        'INSERT OR REPLACE INTO signal_cursors VALUES (?, ?, ?)',
        taskId,
        session,
        JSON.stringify(state),
      );
    };

    return new SignalReader({
      createSource: (requestRead) => createSource({ ...context, sessionDirectory, requestRead }),
      state: this.#loadState(taskId, session),
      commit: async (signals, state) => {
        // Nominations precede the cursor, so that a crash repeats them.
        for (const signal of signals) {
          if (signal.type === 'conversationOpen')
            await this.#verifier.verifySignal({ task: taskId, session, profile, candidate: signal.id });
        }
        // Submissions that are queued in the same tick share a transaction.
        for (const submission of signals.flatMap((signal) => toSubmissions(signal, session, profile)))
          void this.#runtime.recordEvent(taskId, submission);
        await this.#runtime.recordEvent(taskId, { onTransaction: () => storeSignals(signals, state) });
      },
    });
  }

  async deleteCursor(taskId: string, session: string): Promise<void> {
    await this.#runtime.recordEvent(taskId, {
      onTransaction: () =>
        this.#database.run('DELETE FROM signal_cursors WHERE task = ? AND session = ?', taskId, session),
    });
  }

  #loadState(taskId: string, session: string): ReaderState {
    const row = this.#database.get<{ state: string }>(
      'SELECT state FROM signal_cursors WHERE task = ? AND session = ? AND json_valid(state)',
      taskId,
      session,
    );
    return row ? (JSON.parse(row.state) as ReaderState) : { isTurnRunning: false };
  }
}
