/** The options with which opencode's terminal interface also serves its HTTP API, for one launch. */
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import * as z from 'zod';
import type { LaunchCommand, LaunchRequest } from '../adapter.ts';
import { getOptionValue, hasOption } from '../options.ts';

const LOOPBACK_HOST = '127.0.0.1';

export const ServerAddress = z.object({
  host: z.string(),
  port: z.string(),
  username: z.string(),
  password: z.string(),
});
export type ServerAddress = z.infer<typeof ServerAddress>;

async function findFreePort(): Promise<string> {
  await using server = createServer().listen(0, LOOPBACK_HOST);
  await once(server, 'listening');
  return String(z.object({ port: z.number() }).parse(server.address()).port);
}

/** With a port, opencode's interface is an HTTP client of its own server, and would send those requests to a proxy. */
function getProxyBypass(env: LaunchRequest['env'], port: string): Record<string, string> {
  if (!Object.entries(env).some(([name, value]) => value && /^(http|all)_proxy$/i.test(name))) return {};
  const bypassList = env.no_proxy || env.NO_PROXY;
  if (bypassList?.trim() === '*') return {};
  const names = ['NO_PROXY', 'no_proxy'].filter((name) => !bypassList || env[name]);
  return Object.fromEntries(
    names.map((name) => [name, [env[name] || [], `${LOOPBACK_HOST}:${port}`].flat().join(',')]),
  );
}

/**
 * Adds a loopback port with a random password, which is passed in the environment. If the user's own arguments start the
 * server, its address and its credentials stay as they are.
 */
export async function configureServer({
  args,
  env,
}: Pick<LaunchRequest, 'args' | 'env'>): Promise<Required<LaunchCommand>> {
  const userPort = getOptionValue(args, '--port');
  const port = userPort ?? (await findFreePort());
  const username = env.OPENCODE_SERVER_USERNAME ?? 'opencode';

  if (hasOption(args, '--port', '--hostname') || args.includes('--mdns') || args.includes('--mdns=true')) {
    const hostname = getOptionValue(args, '--hostname') ?? LOOPBACK_HOST;
    const host = ['0.0.0.0', '::'].includes(hostname) ? LOOPBACK_HOST : hostname;
    return {
      args: userPort === undefined ? [...args, '--port', port] : args,
      env: {},
      signalConfig: { host, port, username, password: env.OPENCODE_SERVER_PASSWORD ?? '' },
    };
  }

  const password = randomBytes(32).toString('base64url');
  return {
    args: [...args, '--hostname', LOOPBACK_HOST, '--port', port],
    env: { OPENCODE_SERVER_PASSWORD: password, ...getProxyBypass(env, port) },
    signalConfig: { host: LOOPBACK_HOST, port, username, password },
  };
}
