/** Holds the connections of the planner's waiting calls. The round chart decides when and how each one ends. */
import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { findActor, isInState } from '#machines/engine/system';
import type { AgentResponse, ToolResult } from '#protocol/agent-call';
import type { StoredTask, TaskMetadata } from '../database/task-repository.ts';
import type { EffectCall } from '../runtime/effects.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { getReceiptPath, resolveReceipt } from './receipts.ts';
import type { CallConnection } from './socket-server.ts';
import {
  getFallbackResult,
  getNoticeResult,
  getReleaseResult,
  type WaitedResultDependencies,
} from './waited-result.ts';

/** A running helper creates its receipt within milliseconds. */
const RECEIPT_TIMEOUT_MS = 5000;

interface Dependencies extends WaitedResultDependencies {
  runtime: Runtime;
}

type NoticeResponse = ToolResult & { receipt: string };

interface WaitingCall {
  connection: CallConnection;
  respond(response: NoticeResponse): void;
}

/** The id of the call that `deliveryId` is being returned to. */
function getReturningCallId({ system }: StoredTask, deliveryId: string): string | undefined {
  const delivery = findActor(system, `delivery:${deliveryId}`);
  return delivery && isInState(delivery, 'returning') ? delivery.context.callId : undefined;
}

const isCallOpen = (task: StoredTask, callId: string) =>
  task.derived.waitingCallId === callId ||
  task.derived.deliveries.some(({ id, state }) => state === 'typing' && getReturningCallId(task, id) === callId);

export class WaitingCalls {
  readonly #dependencies: Dependencies;
  readonly #callsById = new Map<string, WaitingCall>();

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  /**
   * Resolves with the planner's next notice, or with the reason to end its turn. `result` is the answer of the same
   * call without `wait`.
   */
  async wait(taskId: string, session: string, result: ToolResult, connection: CallConnection): Promise<AgentResponse> {
    const { runtime } = this.#dependencies;
    const callId = randomUUID();
    const { promise: response, resolve: respond } = Promise.withResolvers<NoticeResponse>();
    connection.sendFallback(getFallbackResult(runtime.get(taskId), result));
    this.#callsById.set(callId, { connection, respond });

    const started = runtime.recordEvent(taskId, { event: { type: 'call.waiting', callId, session } });
    void connection.closed.then(() =>
      runtime.recordEvent(taskId, {
        event: ({ derived }) => (derived.waitingCallId === callId ? { type: 'call.closed', callId } : undefined),
      }),
    );
    const released = started
      .then(() => runtime.waitUntil(taskId, (task) => !isCallOpen(task, callId)))
      .then((task) => getReleaseResult(task, result));
    const answered = response.then((notice) => ({ ...notice, data: { ...result.data, ...notice.data } }));
    return Promise.race([answered, released]).finally(() => this.#callsById.delete(callId));
  }

  /** The `returnToCall` effect. After a restart the call is gone, and only its receipt is left to check. */
  async returnNotice({ task, effect, commitResult }: EffectCall<'returnToCall'>): Promise<void> {
    const { runtime, supervisor } = this.#dependencies;
    const { delivery, session, callId } = effect;
    const receipt = getReceiptPath(supervisor.getSessionDirectory(session), callId);
    const isReturning = () => getReturningCallId(runtime.get(task.id), delivery) === callId;
    const call = this.#callsById.get(callId);
    let metadata: Partial<TaskMetadata> | undefined;

    try {
      const notice = call && (await getNoticeResult(this.#dependencies, task, delivery, session));
      if (notice && isReturning()) {
        metadata = notice.metadata;
        call.respond({ ...notice.result, receipt });
        await Promise.race([call.connection.closed, sleep(RECEIPT_TIMEOUT_MS, null, { ref: false })]);
      }
    } finally {
      const isReceived = resolveReceipt(receipt);
      await commitResult(
        { type: 'delivery.returned', delivery, callId, isReceived },
        undefined,
        isReceived ? metadata : undefined,
      );
      if (isReceived) await rm(receipt, { force: true });
    }
  }
}
