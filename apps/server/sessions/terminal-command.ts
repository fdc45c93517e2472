import { parse } from 'shell-quote';
import untildify from 'untildify';

/** Runs `commandLine` in the system's shell, as a check or a setup command is. */
export const toShellCommand = (commandLine: string) =>
  process.platform === 'win32'
    ? { command: 'cmd.exe', args: ['/d', '/s', '/c', commandLine] }
    : { command: '/bin/sh', args: ['-c', commandLine] };

/** Parses a Custom Terminal's `commandLine`. An empty string selects the user's shell. */
export function parseTerminalCommand(
  commandLine: string,
  env: Record<string, string>,
): { command: string; args: string[] } {
  const isWindows = process.platform === 'win32';
  if (commandLine === '')
    return { command: (isWindows ? env.ComSpec : env.SHELL) || (isWindows ? 'cmd.exe' : '/bin/sh'), args: [] };
  if (isWindows) return toShellCommand(commandLine);

  // A simple command runs directly, so that a missing program is reported before launch. Others need a shell.
  const tokens = /[$`\n]|^\w+=/.test(commandLine) ? [] : parse(commandLine);
  const [command, ...args] = tokens.flatMap((token) => (typeof token === 'string' ? untildify(token) : []));
  return command && args.length === tokens.length - 1 ? { command, args } : toShellCommand(commandLine);
}
