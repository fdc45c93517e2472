/** agy's turns come from its status signal, and its errors from the screen. It reports no token counts to Tandem. */
import * as z from 'zod';
import type { Screen } from '#protocol/screen';
import { classifyError } from '../error-kind.ts';
import { findSignal, findWords } from '../screen-layout.ts';
import type { AgentSignal, QuotaSignal, SignalBatch, SignalContext, SignalSource, TurnError } from '../signals.ts';
import { queryQuota } from './quota.ts';

const MIN_QUOTA_INTERVAL_MS = 60_000;

const unitMs: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 };

/** `failed` lasts until the next turn, so that an error that stays on the screen is reported once. */
const TurnStatus = z.enum(['idle', 'running', 'failed']);
type TurnStatus = z.infer<typeof TurnStatus>;

/** Parses a delay such as "Resets in 143h57m55s" to a time. */
export function parseResetTime(message: string, now: number): number | undefined {
  const duration = /resets in ((?:\d{1,4}(?:d|h|min|m|s) ?){1,4})/i.exec(message)?.[1];
  return duration
    ?.matchAll(/(\d+)([dhms])/g)
    .reduce((time, [, count, unit = '']) => time + Number(count) * (unitMs[unit] ?? 0), now);
}

/** The "⚠" message at the end of the transcript, if no prompt or response follows it. */
function findWarning({ lines }: Screen): string | undefined {
  const composerTop = lines.flatMap((line, row) => (/^─{8,}/.test(line) ? row : [])).at(-2);
  const transcript = lines.slice(0, composerTop ?? 0).join('\n');
  const lastParagraph =
    transcript
      .trimEnd()
      .split(/\n\n|\n(?=[⚠>●─])/)
      .at(-1) ?? '';
  return lastParagraph.trimStart().startsWith('⚠') ? findWords(lastParagraph.split('\n'), /(?<=⚠).+/) : undefined;
}

/** Without the status `error`, only a usage limit counts: agy also shows warnings that end no turn. */
function findError(screen: Screen, now: number): TurnError | undefined {
  const isFailed = findSignal(screen, 'state=error') !== undefined;
  const encodedMessage = isFailed ? /:msg=([^:]*)/.exec(screen.status ?? '')?.[1] : undefined;
  const message = findWarning(screen) ?? Buffer.from(encodedMessage ?? '', 'base64').toString();
  const kind = classifyError(message);
  const resetsAt = kind === 'usageLimit' ? parseResetTime(message, now) : undefined;
  const isLimitReached = resetsAt !== undefined || /\b(quota|limit) reached\b/i.test(message);
  return isFailed || isLimitReached ? { kind, message, resetsAt } : undefined;
}

/** A version without a status signal reports only a usage limit, and the start of the turn after it. */
function parseScreen(
  screen: Screen,
  status: TurnStatus,
  isWorking: boolean,
  now: number,
): { signals: AgentSignal[]; status: TurnStatus } {
  if (isWorking) {
    const hasStarted = screen.status === null ? status === 'failed' : status !== 'running';
    return hasStarted ? { signals: [{ type: 'turnStarted' }], status: 'running' } : { signals: [], status };
  }
  if (findSignal(screen, 'state=blocked')) return { signals: [], status };

  const error = findError(screen, now);
  if (error) return { signals: status === 'failed' ? [] : [{ type: 'turnEnded', error }], status: 'failed' };
  return status === 'running' ? { signals: [{ type: 'turnEnded' }], status: 'idle' } : { signals: [], status };
}

export function createAntigravitySignalSource(
  context: SignalContext,
  isWorking: (screen: Screen) => boolean,
): SignalSource {
  const abortController = new AbortController();
  let pendingQuota: QuotaSignal | undefined;
  let lastQueryTime = 0;

  /** Runs in the background, because a read delays deliveries. */
  async function refreshQuota(): Promise<void> {
    if (Date.now() - lastQueryTime < MIN_QUOTA_INTERVAL_MS) return;
    lastQueryTime = Date.now();
    pendingQuota = await queryQuota(context.config, context.cwd, abortController.signal);
    if (pendingQuota) context.requestRead();
  }

  async function read(cursor: unknown, screen: Screen | undefined): Promise<SignalBatch> {
    const previousStatus = TurnStatus.catch('idle').parse(cursor);
    const { signals, status } = screen
      ? parseScreen(screen, previousStatus, isWorking(screen), Date.now())
      : { signals: [], status: previousStatus };
    const batch = { signals: [...signals, ...(pendingQuota ? [pendingQuota] : [])], cursor: status };
    pendingQuota = undefined;
    if (signals.some(({ type }) => type === 'turnEnded')) void refreshQuota();
    return batch;
  }

  return { read, close: () => abortController.abort() };
}
