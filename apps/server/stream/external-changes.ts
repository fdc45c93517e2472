import { unwatchFile, watchFile } from 'node:fs';
import type { Project } from '#protocol/project';
import type { Push } from '#protocol/workspace';
import type { ProjectService } from '../projects/service.ts';

/** Polling also works for a symbolic link, a missing parent directory and a volume that is mounted later. */
const WATCH_OPTIONS = { interval: 1000, persistent: false };

const serializeAvailability = (projects: Project[]) => projects.map(({ available }) => available).join();

interface Dependencies {
  settingsPath: string;
  projects: ProjectService;
  push: (push: Push) => void;
}

/** Pushes the changes that other programs make: to `config.json`, and to whether a Project's directory exists. */
export function watchExternalChanges({ settingsPath, projects, push }: Dependencies): void {
  watchFile(settingsPath, WATCH_OPTIONS, () => push({ type: 'settings' }));

  let watchedPaths = new Set<string>();
  let availability = '';

  /** Any change of a directory's stats calls it, also a new file in it. */
  function pushChangedAvailability(): void {
    const current = projects.list();
    const previous = availability;
    availability = serializeAvailability(current);
    if (availability !== previous) push({ type: 'projects', projects: current });
  }

  function updateWatchedPaths(): void {
    const current = projects.list();
    availability = serializeAvailability(current);
    const paths = new Set(current.map(({ path }) => path));
    for (const path of watchedPaths.difference(paths)) unwatchFile(path, pushChangedAvailability);
    for (const path of paths.difference(watchedPaths)) watchFile(path, WATCH_OPTIONS, pushChangedAvailability);
    watchedPaths = paths;
  }

  updateWatchedPaths();
  projects.on('change', updateWatchedPaths);
}
