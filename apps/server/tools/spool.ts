import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { TaskEvent } from '#machines/events';
import { getSpoolDirectory } from '#protocol/agent-call';
import { ensurePrivateDirectory } from '#shared/node/paths';
import { AgentCall } from '#protocol/tools';
import type { FastifyBaseLogger } from 'fastify';
import type { TextRepository } from '../database/text-repository.ts';
import type { TimelineRepository } from '../database/timeline-repository.ts';
import { createAskEvent } from '../rounds/questions.ts';
import { COMMIT_RETRY_MS, type Runtime } from '../runtime/runtime.ts';
import type { Secrets } from '../secrets.ts';
import { authenticateCaller, parseToolInput } from './request.ts';

interface Dependencies {
  dataDirectory: string;
  runtime: Runtime;
  texts: TextRepository;
  timeline: TimelineRepository;
  secrets: Secrets;
  logger: FastifyBaseLogger;
}

/** The reports and questions that `workspace-message` saved while no server ran. */
export class Spool {
  readonly #dependencies: Dependencies;
  readonly #directory: string;
  readonly #inFlightNames = new Set<string>();
  #retryTimer: NodeJS.Timeout | undefined;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
    this.#directory = getSpoolDirectory(dependencies.dataDirectory);
  }

  /** Queues the reports synchronously, in file name order, so that they commit before any later submission. */
  drain(): void {
    const names = readdirSync(ensurePrivateDirectory(this.#directory)).filter(
      (name) => name.endsWith('.json') && !this.#inFlightNames.has(name),
    );
    for (const name of names.sort()) {
      this.#inFlightNames.add(name);
      void this.#commitReport(name).then(
        (isCommitted) => (isCommitted ? this.#removeReport(name) : this.#scheduleRetry(name)),
        (error: unknown) => this.#handleReportError(name, error),
      );
    }
  }

  /** A read error such as EMFILE is retried, because the agent was told that its report is saved. */
  #handleReportError(name: string, error: unknown): void {
    const { logger } = this.#dependencies;
    if (error instanceof Error && 'syscall' in error) {
      logger.warn(`The saved report ${name} can't be read, and is kept: ${error.message}`);
      this.#scheduleRetry(name);
    } else {
      logger.warn(`The saved report ${name} was not made by a Session of this data directory.`);
      this.#removeReport(name);
    }
  }

  #scheduleRetry(name: string): void {
    this.#inFlightNames.delete(name);
    clearTimeout(this.#retryTimer);
    this.#retryTimer = setTimeout(
      () => void Promise.try(() => this.drain()).catch((err: unknown) => this.#dependencies.logger.error({ err })),
      COMMIT_RETRY_MS,
    ).unref();
  }

  #removeReport(name: string): void {
    rmSync(join(this.#directory, name), { force: true });
    this.#inFlightNames.delete(name);
  }

  /** Returns false for a report that was not committed, and whose file must be kept. */
  async #commitReport(name: string): Promise<boolean> {
    const { runtime, texts, timeline, secrets } = this.#dependencies;
    const call = AgentCall.parse(JSON.parse(readFileSync(join(this.#directory, name), 'utf8')));
    const { task } = call.claims;
    const caller = authenticateCaller(secrets, call);
    // The text id contains the file name, so a crash between commit and file removal can't commit the call twice.
    const id = `report-${name}`;
    const commitOnce = (content: string, createEvent: () => TaskEvent) =>
      runtime.tryCommit(task, {
        event: () => (texts.read(task, id) === undefined ? createEvent() : undefined),
        text: { id, content },
      });

    if (call.tool === 'ask') {
      const { round, question } = parseToolInput('ask', call);
      return commitOnce(question, () =>
        createAskEvent(timeline, task, { caller, round, text: id, queued: true }, question),
      );
    }
    const { summary, ...report } = parseToolInput('report', call);
    return commitOnce(summary, () => ({ type: 'report', caller, ...report, text: id, queued: true }));
  }
}
