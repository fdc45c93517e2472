/** Runs the regular expressions of `config.json`, which can backtrack for years on one row, with a timeout. */
import { createContext, Script } from 'node:vm';

/** CPU time for one match against one row. A linear pattern takes microseconds. */
const MATCH_TIMEOUT_MS = 100;

/** Rows on which the usual nested quantifiers take exponential time. */
const PROBE_ROWS = ['a', 'word ', '1', ' '].map((unit) => `${unit.repeat(40)}\0`);

export const PATTERN_TIMEOUT_PREFIX = 'Pattern timeout';

export class PatternTimeoutError extends Error {
  constructor(pattern: RegExp) {
    super(
      `${PATTERN_TIMEOUT_PREFIX}: ${pattern} took more than ${MATCH_TIMEOUT_MS} ms on one row. Remove its nested or overlapping quantifiers, and restart any agent that uses it`,
    );
  }
}

/** A pattern that has timed out is never run again by this process. */
const timedOutSources = new Set<string>();
const probedSources = new Set<string>();

const matchScript = new Script('pattern.exec(row)');
let matchContext: object | undefined;

/** As `pattern.exec(row)`. Throws `PatternTimeoutError`. */
export function matchUserPattern(pattern: RegExp, row: string): RegExpExecArray | null {
  const context = Object.assign((matchContext ??= createContext()), { pattern, row });
  const initialUsage = process.threadCpuUsage();

  while (!timedOutSources.has(pattern.source)) {
    try {
      return matchScript.runInContext(context, { timeout: MATCH_TIMEOUT_MS }) as RegExpExecArray | null;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      // The script's timeout is wall time, which also passes while the process is suspended or waits for a core.
      const { user, system } = process.threadCpuUsage(initialUsage);
      if ((user + system) / 1000 >= MATCH_TIMEOUT_MS) timedOutSources.add(pattern.source);
    }
  }
  throw new PatternTimeoutError(pattern);
}

/** The error message for a pattern that times out on a probe row, or that has timed out on an agent's screen. */
export function findPatternTimeout(source: string): string | undefined {
  const pattern = new RegExp(source);
  try {
    for (const row of probedSources.has(source) ? [''] : PROBE_ROWS) matchUserPattern(pattern, row);
    probedSources.add(source);
    return undefined;
  } catch (error) {
    if (error instanceof PatternTimeoutError) return error.message;
    throw error;
  }
}
