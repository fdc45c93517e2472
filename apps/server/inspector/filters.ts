/**
 * Builds the substrings (needles) that select log entries by their stored JSON, which is many times faster than parsing
 * it. A string value cannot match a needle, because JSON escapes its quotes.
 */
import { userEventTypes, type TaskEvent } from '#machines/events';
import type { LogQuery } from '#protocol/inspector';

export const getTypeNeedle = (type: string): string => `"type":"${type}"`;
export const getActorNeedle = (actor: string): string => `"actor":${JSON.stringify(actor)}`;
export const getCreationNeedle = (actor: string): string => `${getActorNeedle(actor)},"event":"create"`;

const getEventNeedles = (...types: TaskEvent['type'][]) => types.map(getTypeNeedle);
const AGENT_CALLER_NEEDLE = '"caller":{';

/** An entry matches if it contains one of `needles` (or `needles` is empty), and does not contain `excludedNeedle`. */
export const filters: Record<LogQuery['show'], { needles: string[]; excludedNeedle?: string }> = {
  all: { needles: [] },
  refusals: { needles: ['"ruling":{"refusal":'] },
  restarts: {
    needles: getEventNeedles(
      'server.restarted',
      'session.lost',
      'session.exited',
      'session.failed',
      'reopen',
      'restart',
      'restartEnded',
      'return',
      'replaceExecutor',
    ),
  },
  user: {
    needles: [...[...userEventTypes].map(getTypeNeedle), ...getEventNeedles('review', 'cancel')],
    excludedNeedle: AGENT_CALLER_NEEDLE,
  },
  agents: { needles: [AGENT_CALLER_NEEDLE] },
  screens: { needles: getEventNeedles('session.screen') },
  deadlines: { needles: getEventNeedles('deadline') },
};
