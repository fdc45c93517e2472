import type { System } from '#machines/engine/system';
import type { TaskLog } from '#protocol/inspector';
import { listTransitionIds } from '#shared/log/summary';
import { version } from '#protocol/version';
import type { LogReader } from './log-reader.ts';
import { createRedactor } from './redaction.ts';

export async function exportLog(end: System, logReader: LogReader): Promise<TaskLog> {
  const start = logReader.lastSequence === 0 ? end : logReader.getCheckpoint(logReader.firstSequence).system;
  const { redactEvent, redactSystem } = createRedactor(start, end);
  const entries: TaskLog['entries'] = [];

  for await (const entry of logReader.iterateEntries(logReader.firstSequence)) {
    const { sequence, at, event, format } = entry;
    entries.push({ sequence, at, event: redactEvent(event), format, transitions: listTransitionIds(entry) });
  }
  return {
    format: 'tandem-task-log',
    version: 2,
    tandem: version,
    start: redactSystem(start),
    entries,
    end: redactSystem(end),
  };
}
