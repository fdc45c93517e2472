import type { Language } from '#machines/vocabulary';

const units = [
  ['hour', 3_600_000],
  ['minute', 60_000],
  ['second', 1000],
] as const;

/** Formats to three significant digits, in the largest unit that fits: 840ms, 1.25s, 12.5m. */
export function formatDuration(milliseconds: number, language: Language): string {
  const [unit, length] = units.find(([, each]) => milliseconds >= each) ?? ['millisecond', 1];
  const format = { style: 'unit', unit, unitDisplay: 'narrow', maximumSignificantDigits: 3 } as const;
  return (Math.max(0, milliseconds) / length).toLocaleString(language, format);
}

/** Rounds up to whole seconds, so that 0:00 is shown only on expiry. */
export function formatCountdown(milliseconds: number): string {
  const seconds = Math.max(0, Math.ceil(milliseconds / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

const timeFormat = new Intl.DateTimeFormat('en-GB', {
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  fractionalSecondDigits: 3,
});

export const formatTimeOfDay = (at: number): string => timeFormat.format(at);
