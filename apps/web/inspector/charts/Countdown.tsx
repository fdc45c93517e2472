import { useNow } from '../../ui/useNow.ts';
import { formatCountdown } from '../durations.ts';

/** The time remaining until `due`: fixed at `at`, or live if `at` is omitted. */
export function Countdown({ due, at }: { due: number; at?: number }) {
  const now = useNow(250);
  return formatCountdown(due - (at ?? now));
}
