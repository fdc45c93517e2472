import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '#protocol/project';
import { getPathInside, movePath } from '../git/paths.ts';

export const holdsRepository = (path: string): boolean => existsSync(join(path, '.git'));

/** The former paths whose Conversations are the Project's. Those of a path that holds a repository again may be that one's. */
export const listVacantPaths = ({ formerPaths }: Project): string[] =>
  formerPaths.filter((path) => !holdsRepository(path));

/**
 * The present location of a Conversation's directory `path`, if it is under a former path. Of nested roots, the innermost
 * applies. `isHeld` says that a Task of the Project holds the Conversation, so that it can't be another repository's.
 */
export function resolveMovedPath(project: Project, path: string, isHeld = false): string {
  const formerPaths = isHeld ? project.formerPaths : listVacantPaths(project);
  const [root] = [project.path, ...formerPaths]
    .filter((candidate) => getPathInside(candidate, path) !== undefined)
    .sort((a, b) => b.length - a.length);
  return root === undefined ? path : movePath(path, { from: root, to: project.path });
}
