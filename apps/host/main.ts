/** The Session Host: `node host.js DATA_DIRECTORY`. The server starts it, and it outlives the server. */
import { join } from 'node:path';
import { holdLock } from '#shared/node/lock';
import { Host } from './host.ts';

const [dataDirectory] = process.argv.slice(2);
if (!dataDirectory) throw new Error('Missing argument DATA_DIRECTORY. The Session Host is started by `tandem`.');

// After the data directory is deleted, no server can reach these Sessions again.
if (!holdLock(join(dataDirectory, 'host.lock'), { onDirectoryRemoved: () => void host.shutdown() })) process.exit(0);

const host = new Host(dataDirectory);
await host.listen();

// A crash of this process would close every PTY, so an uncaught error is only logged.
process.on('uncaughtException', (error) => console.error(error));
process.once('SIGTERM', () => void host.shutdown());
