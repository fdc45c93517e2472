/** Arithmetic and formatting of usage figures, for the server, the CLI and the page. */
import type { QuotaWindow, Usage } from '#protocol/usage';

export const countTokens = ({ inputTokens, outputTokens }: Usage): number => inputTokens + outputTokens;

export const addUsage = (left: Usage, right: Usage): Usage => ({
  inputTokens: left.inputTokens + right.inputTokens,
  cachedInputTokens: left.cachedInputTokens + right.cachedInputTokens,
  outputTokens: left.outputTokens + right.outputTokens,
  requestCount: left.requestCount + right.requestCount,
});

/** Null if no element of `usages` is known. */
export function sumUsage(usages: (Usage | null)[]): Usage | null {
  const knownUsages = usages.filter((usage) => usage !== null);
  return knownUsages.length > 0 ? knownUsages.reduce(addUsage) : null;
}

/** The columns of a usage table, in order. */
export const usageFields = ['inputTokens', 'cachedInputTokens', 'outputTokens', 'requestCount'] as const;

const durationUnits = [
  ['day', 24 * 60],
  ['hour', 60],
] as const;

/** The duration of `quotaWindow`, such as "5 hours". Its name is added only if `siblings` has another of that duration. */
export function formatWindowName(quotaWindow: QuotaWindow, siblings: QuotaWindow[], locale: string): string {
  const { name, windowMinutes } = quotaWindow;
  if (!windowMinutes) return name;
  const [unit, unitMinutes] = durationUnits.find(([, minutes]) => windowMinutes % minutes === 0) ?? ['minute', 1];
  const duration = (windowMinutes / unitMinutes).toLocaleString(locale, { style: 'unit', unit, unitDisplay: 'long' });
  const isAmbiguous = siblings.some((other) => other.name !== name && other.windowMinutes === windowMinutes);
  return isAmbiguous ? `${duration} (${name})` : duration;
}
