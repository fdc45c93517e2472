/** Redacts every user- or agent-provided string from an exported log, while keeping the log replayable. */
import type { TaskEvent } from '#machines/events';
import { getSingletonActor, listActors, type System } from '#machines/engine/system';
import { parseSubtaskRound } from '#machines/subtask/names';
import { isUuid } from '#machines/vocabulary';
import { builtInAgents } from '#protocol/settings';
import { PATTERN_TIMEOUT_PREFIX } from '../agents/generic/user-pattern.ts';

const PLACEHOLDER = 'redacted';

const getRoundNumber = (id: string) => Number(/^round-([1-9]\d{0,8})$/.exec(id)?.[1]);

/** `start` and `end` are the Task's actors before the first exported event and after the last. */
export function createRedactor(start: System, end: System) {
  const { current, previous } = getSingletonActor(start, 'round').context;
  const roundCount = getSingletonActor(end, 'round').context.count;
  const maxRoundNumber = Math.max(roundCount, ...listActors(end, 'subtask').map(({ context }) => context.roundNumber));
  const sessionPrefix = `${getSingletonActor(end, 'task').context.id}-`;

  /** An imported round keeps the id that its agent gave it. */
  const importedRoundIds = [current, previous].flatMap((round) =>
    round && !(getRoundNumber(round.id) <= roundCount) ? round.id : [],
  );
  const agentAliases = new Map<string, string>(builtInAgents.map((name) => [name, name]));

  /** An invalid id matches nothing in the charts, and neither does `PLACEHOLDER`, so both replay identically. */
  const idValidators: Partial<Record<string, (id: string) => boolean>> = {
    conversation: isUuid,
    thread: isUuid,
    round: (id) =>
      getRoundNumber(id) <= maxRoundNumber || importedRoundIds.includes(id) || Boolean(parseSubtaskRound(id)),
    delivery: (id) => /^d\d{1,9}$/.test(id),
    session: (id) =>
      id.startsWith(sessionPrefix) &&
      /^(planner|executor|terminal\d|shell|run)-\d{1,9}$/.test(id.slice(sessionPrefix.length)),
  };

  /** Redacts a string that the actors store. A `value` gets the same alias in the events and in the snapshots. */
  function getAlias(key: string, value: string): string {
    if (key === 'agent' && value !== '')
      return agentAliases.getOrInsert(value, `agent-${agentAliases.size - builtInAgents.length + 1}`);
    if (key === 'rule' && value.startsWith(PATTERN_TIMEOUT_PREFIX)) return PATTERN_TIMEOUT_PREFIX;
    // A queued report's text id contains the name of its spool file.
    if (key === 'text' && /^report-(?!\d+-\d+-\d+\.json$)/.test(value)) return PLACEHOLDER;
    const index = key === 'round' || key === 'id' ? importedRoundIds.indexOf(value) : -1;
    return index < 0 ? value : `round-imported-${index + 1}`;
  }

  const mapStrings = <Value>(value: Value, mapString: (key: string, text: string) => string) =>
    JSON.parse(
      JSON.stringify(value, (key, field: unknown) => (typeof field === 'string' ? mapString(key, field) : field)),
    ) as Value;

  return {
    redactSystem: (system: System): System => mapStrings(system, getAlias),
    redactEvent: (event: TaskEvent): TaskEvent =>
      mapStrings(event, (key, text) => (idValidators[key]?.(text) === false ? PLACEHOLDER : getAlias(key, text))),
  };
}
