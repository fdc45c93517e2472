import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** A plain user's PATH often lacks sbin. */
export const findSshd = (): string | undefined =>
  [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin', '/usr/local/sbin']
    .map((directory) => join(directory, 'sshd'))
    .find((path) => existsSync(path));
