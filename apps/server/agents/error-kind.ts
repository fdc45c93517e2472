/** Classifies a failed model request, for a CLI that reports an HTTP status or a message instead of a cause. */
import type { TurnErrorKind } from '#machines/vocabulary';

/** Tried in order. */
const messagePatterns: [TurnErrorKind, RegExp][] = [
  [
    'auth',
    /unauthenticated|unauthori[sz]ed|api[ _]key[ _](not valid|invalid|expired)|invalid[ _](api[ _]key|grant)|\b(sign|log) in\b/i,
  ],
  ['usageLimit', /\bquota\b|usage limit|spending cap|exhausted your capacity/i],
  [
    'server',
    /overloaded|unavailable|high demand|high traffic|internal (server )?error|fetch failed|network|timed out|\bE(CONN[A-Z]+|NOTFOUND|TIMEDOUT|AI_AGAIN)\b/i,
  ],
];

export function classifyError(message: string, statusCode = 0): TurnErrorKind {
  if (statusCode === 401) return 'auth';
  if (statusCode === 402) return 'usageLimit';
  if (statusCode >= 500) return 'server';
  const kind = messagePatterns.find(([, pattern]) => pattern.test(message))?.[0];
  // A rate limit that names no quota lasts seconds, so it is retried as a server error is.
  return kind ?? (statusCode === 429 ? 'server' : 'other');
}
