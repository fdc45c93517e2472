import { realpath } from 'node:fs/promises';
import { isAbsolute } from 'node:path';

/** A deleted directory has no canonical path, so `path` is returned unchanged. */
export const toCanonicalPath = async (path: string): Promise<string> =>
  isAbsolute(path) ? realpath(path).catch(() => path) : path;
