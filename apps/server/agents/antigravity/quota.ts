/** Reads the account's quota windows with `agy usage --json`, which makes no model request. */
import { execFile } from 'node:child_process';
import { parse } from 'node:path';
import { promisify } from 'node:util';
import * as z from 'zod';
import type { LaunchRequest } from '../adapter.ts';
import type { QuotaSignal } from '../signals.ts';

/** The command is reported to take about 3 s. */
const QUERY_TIMEOUT_MS = 20_000;
const MAX_OUTPUT_BYTES = 1024 * 1024;

/** The variables that select agy's account and its route to the network. They are stored, so none may be a secret. */
const accountVariablePattern =
  /^(HOME|USER|USERPROFILE|SYSTEMROOT|PATH|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|(HTTPS?|ALL|NO)_PROXY)$/i;

const windowMinutesByName = new Map([
  ['5h', 5 * 60],
  ['daily', 24 * 60],
  ['weekly', 7 * 24 * 60],
]);

const Bucket = z.object({
  id: z.string(),
  window: z.string().default(''),
  remaining_fraction: z.number().min(0).max(1),
  reset_time: z.string().transform(Date.parse).pipe(z.number()).optional().catch(undefined),
});

const UsageOutput = z.object({
  command: z.object({ data: z.object({ groups: z.array(z.object({ buckets: z.array(z.unknown()).default([]) })) }) }),
});

/** Omits each bucket that has no figure. */
export function parseQuota(output: unknown): QuotaSignal | undefined {
  const windows = (UsageOutput.safeParse(output).data?.command.data.groups ?? [])
    .flatMap(({ buckets }) => buckets.flatMap((bucket) => Bucket.safeParse(bucket).data ?? []))
    .map((bucket) => ({
      name: bucket.id,
      windowMinutes: windowMinutesByName.get(bucket.window),
      usedPercent: 100 - 100 * bucket.remaining_fraction,
      resetsAt: bucket.reset_time,
    }));
  return windows.length > 0 ? { type: 'quota', windows } : undefined;
}

/**
 * The `signalConfig` for `queryQuota`. It is empty for a wrapper, which could treat the arguments as a prompt, and for a
 * proxy URL with credentials.
 */
export function getQuotaConfig({ command, env }: Pick<LaunchRequest, 'command' | 'env'>): Record<string, string> {
  const variables = Object.entries(env).filter(([name]) => accountVariablePattern.test(name));
  const hasCredentials = variables.some(([name, value]) => /_PROXY$/i.test(name) && value.includes('@'));
  return parse(command).name !== 'agy' || hasCredentials ? {} : { command, ...Object.fromEntries(variables) };
}

/** Undefined if the command fails, as it does in a version without the subcommand. */
export async function queryQuota(
  { command, ...env }: Record<string, string>,
  cwd: string,
  signal: AbortSignal,
): Promise<QuotaSignal | undefined> {
  if (!command) return undefined;
  try {
    const query = promisify(execFile)(command, ['usage', '--json'], {
      cwd,
      env,
      signal,
      timeout: QUERY_TIMEOUT_MS,
      maxBuffer: MAX_OUTPUT_BYTES,
      windowsHide: true,
    });
    query.child.stdin?.end();
    return parseQuota(JSON.parse((await query).stdout));
  } catch {
    return undefined;
  }
}
