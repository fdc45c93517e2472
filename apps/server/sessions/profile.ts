/** A Session's settings at launch. They apply to its screens and Conversation records even if `config.json` changes. */
import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { languages } from '#machines/vocabulary';
import { ensurePrivateDirectory } from '#shared/node/paths';
import { AgentSettings, Settings } from '#protocol/settings';
import type { Adapter } from '../agents/adapter.ts';
import { resolveAgent } from '../agents/catalog.ts';
import { getTasksDirectory } from '../storage/directories.ts';

const Profile = z.object({
  /** Absent for a Custom Terminal. It holds no argument and no variable, since those can be secrets. */
  agent: AgentSettings.pick({ adapter: true, screens: true, enterDelay: true, submitKey: true }).optional(),
  /** The directory of the agent's Conversation records. Planner only. */
  home: z.string().optional(),
  /** The input of the Session's signal source, and the origin of its usage. Absent if the adapter has no source. */
  signals: z
    .object({
      slot: z.string(),
      agent: z.string(),
      cwd: z.string(),
      launchedAt: z.number(),
      config: z.record(z.string(), z.string()),
    })
    .optional(),
  /** The planner was launched without its role, which is typed with the first request. */
  isRoleDeferred: z.boolean().optional(),
  language: z.enum(languages),
  startupSeconds: z.number(),
});
export type Profile = z.infer<typeof Profile>;

/** Format 1 stored `home` as `codexHome`. */
const StoredProfile = Profile.extend({ codexHome: z.string().optional() }).transform(
  ({ codexHome, ...profile }): Profile => ({ home: codexHome, ...profile }),
);

export interface LoadedProfile extends Profile {
  adapter: Adapter | undefined;
}

const getProfilePath = (directory: string) => join(directory, 'profile.json');

export function saveProfile(directory: string, profile: Profile): void {
  writeFileSync(getProfilePath(ensurePrivateDirectory(directory)), JSON.stringify(profile));
}

/**
 * Without a valid file, the profile has no adapter, so every screen is `unknown` and nothing is typed automatically.
 */
export function loadProfile(directory: string): LoadedProfile {
  const defaults = Settings.parse({});
  try {
    const profile = StoredProfile.parse(JSON.parse(readFileSync(getProfilePath(directory), 'utf8')));
    const adapter = profile.agent && resolveAgent({ ...defaults, agents: { agent: profile.agent } }, 'agent').adapter;
    return { ...profile, adapter };
  } catch {
    return { language: defaults.language, startupSeconds: defaults.startupSeconds, adapter: undefined };
  }
}

/** The homes in the profiles of the unreleased Sessions that were launched with `adapterName`. */
export function listSessionHomes(dataDirectory: string, adapterName: string): string[] {
  const tasksDirectory = getTasksDirectory(dataDirectory);
  return globSync('*/sessions/*/profile.json', { cwd: tasksDirectory }).flatMap((file) => {
    const { agent, home } = loadProfile(join(tasksDirectory, dirname(file)));
    return agent?.adapter === adapterName && home ? [home] : [];
  });
}
