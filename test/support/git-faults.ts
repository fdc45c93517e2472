/** Puts a `git` on a server's PATH that injects one fault into the real Git's subcommand. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import type { Tandem } from './tandem.ts';

/**
 * Call it before `tandem.start`. The function that it returns arms a fault: the next `git <subcommand>`, such as
 * `worktree add`, runs `script` instead. In `script`, `run_git` runs the real command, and `$PPID` is the server.
 */
export function installGitFaults({ rootDirectory, homeDirectory, env }: Tandem) {
  const directory = join(rootDirectory, 'git-faults');
  const shim = `#!/bin/sh
    git='${which.sync('git')}'
    fault="${directory}/$1 $2"
    [ -f "$fault" ] || exec "$git" "$@"
    script=$(cat "$fault"; rm "$fault")
    alias run_git='"$git" "$@"'
    eval "$script"`;
  mkdirSync(directory);
  writeFileSync(join(directory, 'git'), shim, { mode: 0o755 });
  env.PATH = `${directory}:${env.PATH}`;
  // An effect that is resumed at startup gets the login shell's environment.
  writeFileSync(join(homeDirectory, '.profile'), `export PATH='${env.PATH}'\n`);
  return (subcommand: string, script: string) => writeFileSync(join(directory, subcommand), script);
}
