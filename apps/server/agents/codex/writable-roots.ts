import { dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import type { LaunchRequest } from '../adapter.ts';
import { parseConfig, readConfigFile, readConfigLayers } from './config-layers.ts';
import { getOptionValues } from './options.ts';

const WritableRoots = z
  .object({ sandbox_workspace_write: z.object({ writable_roots: z.array(z.string()) }) })
  .transform((config) => config.sandbox_workspace_write.writable_roots);

const Projects = z
  .object({ projects: z.record(z.string(), z.object({ trust_level: z.string().optional() })) })
  .transform((config) => config.projects);

/** The value of `schema` in the last of `layers` that has one. */
function findSetting<Value>(layers: string[], schema: z.ZodType<Value>): Value | undefined {
  return layers
    .map((layer) => {
      try {
        return schema.parse(parseConfig(layer));
      } catch {
        return undefined;
      }
    })
    .findLast(Boolean);
}

/** The roots in the nearest `.codex/config.toml` from `cwd` up to `rootDirectory`. Codex ignores an untrusted one. */
async function findRepositoryRoots({ cwd, env }: LaunchRequest, rootDirectory: string, userLayers: string[]) {
  const projects = Object.fromEntries(
    userLayers.flatMap((layer) => Object.entries(findSetting([layer], Projects) ?? {})),
  );
  for (let directory = cwd; directory.length >= rootDirectory.length; directory = dirname(directory)) {
    // A worktree has the trust level of its repository.
    const paths = [directory, rootDirectory, env.TANDEM_PROJECT_DIR ?? rootDirectory];
    const isTrusted = paths.map((path) => projects[path]?.trust_level).find(Boolean) === 'trusted';
    const configDirectory = join(directory, '.codex');
    const roots = isTrusted && findSetting([await readConfigFile(join(configDirectory, 'config.toml'))], WritableRoots);
    if (roots) return roots.map((root) => (root.startsWith('~') ? root : resolve(configDirectory, root)));
    if (directory === rootDirectory) break;
  }
  return undefined;
}

/**
 * The setting that lets Codex write in `rootDirectory`, with the configured roots, which it replaces. `--add-dir` would
 * add to them, but makes Codex exit in a read-only sandbox and in a directory that is not trusted yet.
 */
export async function getWritableRootsSetting(request: LaunchRequest): Promise<Record<string, string[]>> {
  const { args, rootDirectory } = request;
  if (!rootDirectory) return {};
  const userLayers = await readConfigLayers(request);
  const configuredRoots =
    findSetting(getOptionValues(args, '--config'), WritableRoots) ??
    (await findRepositoryRoots(request, rootDirectory, userLayers)) ??
    findSetting(userLayers, WritableRoots);
  return { 'sandbox_workspace_write.writable_roots': [...(configuredRoots ?? []), rootDirectory] };
}
