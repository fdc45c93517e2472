import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { extractNominations } from '../../apps/host/otlp/receiver.ts';

const logEvents = { idAttribute: 'session.id', causeByEventName: { 'agent.started': 'start' } };

test('a nomination is extracted from log records and attributes of any shape, with no false positives', async () => {
  const arbitraryValues = fc.array(fc.jsonValue({ maxDepth: 3 }), { maxLength: 4 });
  await fc.assert(
    fc.property(fc.uuid(), arbitraryValues, (conversation, noise) => {
      const attributes = [
        ...noise,
        { key: 'event.name', value: { stringValue: 'agent.started' } },
        { key: 'session.id', value: { stringValue: conversation } },
      ];
      const batch = { resourceLogs: [...noise, { scopeLogs: [...noise, { logRecords: [...noise, { attributes }] }] }] };

      expect(extractNominations(batch, logEvents)).toEqual([{ conversation, cause: 'start' }]);
      expect(noise.flatMap((value) => extractNominations(value, logEvents))).toEqual([]);
    }),
    { seed: 7 },
  );
});
