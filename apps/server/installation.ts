import { statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** The package's root directory. Both this file and its built chunk are two levels below it. */
const packageRoot = new URL('../../', import.meta.url);

/** The absolute path of the build output `name`, such as `host.js`. */
export const getBuiltFilePath = (name: string): string => fileURLToPath(new URL(`dist/${name}`, packageRoot));

/** Changes when Tandem or Node.js is rebuilt, reinstalled or run from another path, whatever their versions are. */
export function getInstallationId(): string {
  const paths = [process.execPath, getBuiltFilePath('tandem.js'), getBuiltFilePath('web/index.html')];
  return JSON.stringify(
    paths.map((path) => {
      const stats = statSync(path, { throwIfNoEntry: false });
      return [path, stats?.ino, stats?.size, stats?.mtimeMs, stats?.birthtimeMs];
    }),
  );
}
