import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseEnv, promisify } from 'node:util';
import { getCodexHome } from './rollouts.ts';
import type { LaunchRequest } from '../adapter.ts';

/** Each query reads a local setting, and takes milliseconds. */
const QUERY_TIMEOUT_MS = 2000;

/** The command that prints the system's proxy settings, and the output that means that an HTTP proxy is enabled. */
const systemProxyQueries: Partial<Record<NodeJS.Platform, { command: string; args: string[]; enabled: RegExp }>> = {
  darwin: { command: '/usr/sbin/scutil', args: ['--proxy'], enabled: /\bHTTPEnable : 1/ },
  win32: {
    command: 'reg.exe',
    args: ['query', String.raw`HKCU\Software\Microsoft\Windows\CurrentVersion\Internet Settings`],
    enabled: /\bProxyEnable\s+REG_DWORD\s+0x1/,
  },
};

async function hasSystemProxy(): Promise<boolean> {
  const query = systemProxyQueries[process.platform];
  if (!query) return false;
  return promisify(execFile)(query.command, query.args, { timeout: QUERY_TIMEOUT_MS, windowsHide: true }).then(
    ({ stdout }) => query.enabled.test(stdout),
    () => true,
  );
}

/**
 * Whether Codex may send a request for `http://127.0.0.1` to a proxy. Its log exporter has no proxy setting of its own,
 * and adding the address to `NO_PROXY` would also reroute the user's requests to it.
 */
export async function mayProxyLoopback({ env, cwd }: Pick<LaunchRequest, 'env' | 'cwd'>): Promise<boolean> {
  // Codex loads this file over its environment.
  const dotenvText = await readFile(join(getCodexHome(env, cwd), '.env'), 'utf8').catch(() => '');
  const variables = Object.entries({ ...env, ...parseEnv(dotenvText) });
  const getValues = (pattern: RegExp) => variables.flatMap(([name, value = '']) => (pattern.test(name) ? value : []));

  // HTTP clients differ in which of `NO_PROXY` and `no_proxy` they read, so each that is set must list the address.
  const bypassLists = getValues(/^(NO_PROXY|no_proxy)$/);
  const includesLoopback = (list: string) => list.split(',').some((host) => host.trim() === '127.0.0.1');
  if (bypassLists.length > 0 && bypassLists.every(includesLoopback)) return false;

  return getValues(/^(http|all)_proxy$/i).some(Boolean) || hasSystemProxy();
}
