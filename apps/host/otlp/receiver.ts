/** Receives a planner's OTLP logs, only to extract the ids of its open Conversations. No body is stored or logged. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import * as z from 'zod';
import type { LogEvents, Nomination } from '#protocol/host';

/** A batch is under 100 KB, unless it contains tool call arguments such as a long instruction. */
const MAX_BATCH_BYTES = 16 * 1024 * 1024;

/**
 * OTLP omits empty arrays, so a missing array parses as empty. An invalid item parses as null, and the rest are kept.
 */
const createLenientArraySchema = <T extends z.ZodType>(item: T) => z.array(item.nullable().catch(null)).catch([]);

const Attribute = z.object({ key: z.string(), value: z.object({ stringValue: z.string() }) });
const LogRecord = z.object({ attributes: createLenientArraySchema(Attribute) });
const Batch = z.object({
  resourceLogs: createLenientArraySchema(
    z.object({ scopeLogs: createLenientArraySchema(z.object({ logRecords: createLenientArraySchema(LogRecord) })) }),
  ),
});
const ConversationId = z.guid();

export function extractNominations(batch: unknown, { idAttribute, causeByEventName }: LogEvents): Nomination[] {
  const records = (Batch.safeParse(batch).data?.resourceLogs ?? [])
    .flatMap((resource) => resource?.scopeLogs ?? [])
    .flatMap((scope) => scope?.logRecords ?? []);

  return records.flatMap((record) => {
    const getAttribute = (key: string) =>
      record?.attributes.find((attribute) => attribute?.key === key)?.value.stringValue;
    const cause = Object.entries(causeByEventName).find(([name]) => name === getAttribute('event.name'))?.[1];
    const conversation = cause && ConversationId.safeParse(getAttribute(idAttribute)).data;
    return cause && conversation ? [{ conversation: conversation.toLowerCase(), cause }] : [];
  });
}

/**
 * Listens on loopback and resolves with the port. `getBatchHandler` maps a Session's secret URL path to its
 * handler.
 */
export async function startLogReceiver(
  getBatchHandler: (path: string) => ((batch: unknown) => void) | undefined,
): Promise<number> {
  const server = createServer((request, response) => {
    const rejectRequest = (status: number) => void response.writeHead(status, { connection: 'close' }).end();
    const handleBatch = request.method === 'POST' ? getBatchHandler(request.url ?? '') : undefined;
    const length = request.headers['content-length'];

    if (!handleBatch) return rejectRequest(404);
    if (length === undefined) return rejectRequest(411);
    if (Number(length) > MAX_BATCH_BYTES) return rejectRequest(413);

    json(request).then(
      (batch) => {
        handleBatch(batch);
        response.writeHead(200, { 'content-type': 'application/json' }).end('{}');
      },
      () => rejectRequest(400),
    );
  });

  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}
