/** Prints a shell command that runs this program's arguments in a sandbox, with the working directory writable. */
import { join } from 'node:path';
import { wrapCommand } from './wrap-command.ts';

try {
  process.stdout.write(await wrapCommand(process.argv.slice(2), join(import.meta.dirname, 'seccomp')));
} catch (error) {
  console.error(`The sandbox could not be started: ${error instanceof Error ? error.message : String(error)}`);
  process.exitCode = 1;
}
