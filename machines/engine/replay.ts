import type { TaskEvent } from '../events.ts';
import { createFormat1Charts } from '../format-1/charts.ts';
import { upgradeFormat1System } from '../format-1/upgrade.ts';
import { step, type StepResult } from './step.ts';
import type { Charts, System } from './system.ts';

interface LoggedEvent {
  at: number;
  event: TaskEvent;
  /** Set on an entry that was logged in an earlier storage format. One log can hold entries of both. */
  format?: 1;
}

let format1Charts: Charts | undefined;

/** Applies logged events to `start` again. Effects are not run, since their responses are in the log too. */
export function* replayEvents<Entry extends LoggedEvent>(
  start: System,
  entries: Entry[],
): Generator<[Entry, StepResult]> {
  let system = start;
  for (const [index, entry] of entries.entries()) {
    const { event, at, format } = entry;
    const outcome = step(system, event, at, format === 1 ? (format1Charts ??= createFormat1Charts()) : undefined);
    // The migration ran after the last entry of format 1.
    if (format === 1 && entries[index + 1]?.format !== 1) outcome.system = upgradeFormat1System(outcome.system);
    system = outcome.system;
    yield [entry, outcome];
  }
}

export function getSystemAfter(start: System, entries: LoggedEvent[]): System {
  let system = start;
  for (const [, outcome] of replayEvents(start, entries)) system = outcome.system;
  return system;
}
