/** Reads an exported log, and checks that this version's charts reach the same final state. */
import { isDeepStrictEqual } from 'node:util';
import { translateFormat1Names } from '#machines/format-1/names';
import { upgradeFormat1System } from '#machines/format-1/upgrade';
import { selectDerivedState } from '#machines/selectors/task-state';
import type { ErrorCode } from '#machines/error-catalog';
import { replayEvents } from '#machines/engine/replay';
import type { System } from '#machines/engine/system';
import type { TaskState } from '#machines/vocabulary';
import { TaskLog } from '#protocol/inspector';
import {
  listStateChanges,
  listLeafStates,
  describeEventDetails,
  listTransitionIds,
  type StateChange,
} from './summary.ts';
import { getErrorMessage, AppError } from '#protocol/errors';

export interface ReplayedStep {
  sequence: number;
  at: number;
  event: string;
  particulars: string;
  guard?: string;
  refusal?: ErrorCode;
  changes: StateChange[];
}

export interface Replay {
  stepCount: number;
  state: TaskState;
  /** Each actor's final states. */
  actors: Record<string, readonly string[]>;
  /** Whether every step, and the end, came out as recorded. */
  same: boolean;
  /** The first step that did not. */
  divergence: { sequence: number; recorded: string[]; replayed: string[] } | null;
}

const createInvalidLogError = (cause: string) =>
  new AppError('LOG_INVALID', `That is not a Task's exported log: ${cause}.`);

const upgradeFormat1Log = (log: TaskLog): TaskLog => ({
  ...log,
  start: upgradeFormat1System(log.start),
  entries: log.entries.map((entry) => ({ ...entry, format: 1 })),
  end: upgradeFormat1System(log.end),
});

export function parseLog(text: string): TaskLog {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw createInvalidLogError('it is not JSON, or it was cut short');
  }
  const isFormat1 = json instanceof Object && 'version' in json && json.version === 1;
  const { data, error } = TaskLog.safeParse(
    isFormat1 ? { ...translateFormat1Names(json as object), version: 2 } : json,
  );
  if (data) return isFormat1 ? upgradeFormat1Log(data) : data;
  const [issue] = error.issues;
  throw createInvalidLogError(`${issue?.path.join('.') || 'the file'}: ${issue?.message}`);
}

/** Normalizes a `System` to its stored form: no undefined fields, and unordered timers. */
const toStoredForm = ({ actors, timers }: System): unknown => ({
  actors: JSON.parse(JSON.stringify(actors)) as unknown,
  timers: new Set(timers),
});

const removeIndex = (transitionId = '') => transitionId.slice(0, transitionId.lastIndexOf(' '));

/** Alternatives were added since format 1, so the indexes in its transition ids are not compared. */
const areTransitionsEqual = (recorded: string[], replayed: string[], format?: 1) =>
  recorded.length === replayed.length &&
  recorded.every(
    (id, index) => id === replayed[index] || (format === 1 && removeIndex(id) === removeIndex(replayed[index])),
  );

/** Calls `onStep` after each step, since a full log takes several seconds. */
export function replayLog(log: TaskLog, onStep?: (step: ReplayedStep) => void): Replay {
  let stepCount = 0;
  let divergence: Replay['divergence'] = null;
  let system = log.start;

  try {
    for (const [{ sequence, at, event, format, transitions: recorded }, outcome] of replayEvents(
      log.start,
      log.entries,
    )) {
      const { guard, refusal } = outcome.ruling ?? {};
      const changes = listStateChanges(outcome.reactions);
      const step = {
        sequence,
        at,
        event: event.type,
        particulars: describeEventDetails(event),
        guard,
        refusal,
        changes,
      };
      stepCount++;
      onStep?.(step);

      const replayed = listTransitionIds(outcome);
      if (!areTransitionsEqual(recorded, replayed, format)) divergence ??= { sequence, recorded, replayed };
      system = outcome.system;
    }

    const actors = Object.entries(system.actors).map(
      ([address, actor]) => [address, listLeafStates(actor?.value)] as const,
    );
    const same = divergence === null && isDeepStrictEqual(toStoredForm(system), toStoredForm(log.end));
    return { stepCount, state: selectDerivedState(system).state, actors: Object.fromEntries(actors), same, divergence };
  } catch (error) {
    const failedEntry = log.entries[stepCount];
    const location = failedEntry ? `at entry ${failedEntry.sequence}` : 'at its end';
    throw new AppError(
      'LOG_INVALID',
      `The charts can't run this log of Tandem ${log.tandem} ${location}: ${getErrorMessage(error)}.`,
    );
  }
}
