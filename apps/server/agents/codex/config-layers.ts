import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import type { LaunchRequest } from '../adapter.ts';
import { getOptionValues } from './options.ts';
import { getCodexHome } from './rollouts.ts';

const systemConfigPaths = ['/etc/codex/config.toml', '/etc/codex/managed_config.toml'];

/** Throws if `text` is not TOML. */
export const parseConfig = (text: string): unknown => parse(text.replace(/^\uFEFF/, ''));

/** The text of `path`, or '' if it can't be read. */
export const readConfigFile = (path: string): Promise<string> => readFile(path, 'utf8').catch(() => '');

/** The TOML text of each source of the user's settings, from the lowest precedence to the highest. */
export async function readConfigLayers({ args, env, cwd }: LaunchRequest): Promise<string[]> {
  const codexHomeDirectory = getCodexHome(env, cwd);
  const profiles = getOptionValues(args, '--profile').map((profile) =>
    join(codexHomeDirectory, `${profile}.config.toml`),
  );
  const files = [...systemConfigPaths, join(codexHomeDirectory, 'config.toml'), ...profiles];
  const fileContents = await Promise.all(files.map(readConfigFile));
  return [...fileContents, ...getOptionValues(args, '--config')];
}
