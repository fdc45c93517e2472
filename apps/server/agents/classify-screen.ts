import type { ScreenClassification } from '#machines/vocabulary';
import type { Screen } from '#protocol/screen';
import type { ScreenRule } from './adapter.ts';
import { PatternTimeoutError } from './generic/user-pattern.ts';

/** After a pattern's timeout the screen is unknown, so nothing is typed into it, and `rule` is the error message. */
export function classifyScreen(rules: ScreenRule[], screen: Screen): ScreenClassification {
  try {
    const rule = rules.find((candidate) => candidate.match(screen) !== undefined);
    if (!rule) return { kind: 'unknown', rule: 'none' };
    return { kind: rule.kind, rule: rule.name, ...(rule.dialog && { dialog: rule.dialog }) };
  } catch (error) {
    if (error instanceof PatternTimeoutError) return { kind: 'unknown', rule: error.message };
    throw error;
  }
}
