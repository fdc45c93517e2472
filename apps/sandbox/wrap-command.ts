import { delimiter, isAbsolute, join, sep } from 'node:path';
import { SandboxManager, type SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { quote } from 'shell-quote';
import which from 'which';
import { createFilesystemPolicy } from './filesystem-policy.ts';

/** Throws, naming each missing program. Without its seccomp filter, the library would leave Unix sockets reachable. */
function getLinuxConfig(seccompDirectory: string): Partial<SandboxRuntimeConfig> {
  const findProgram = (name: string) => which.sync(name, { nothrow: true });
  const [bwrapPath, ripgrepPath] = [findProgram('bwrap'), findProgram('rg')];
  if (!bwrapPath || !ripgrepPath) {
    const missingNames = [...(bwrapPath ? [] : ['bubblewrap']), ...(ripgrepPath ? [] : ['ripgrep'])];
    throw new Error(`it needs ${missingNames.join(' and ')} on PATH, from your package manager.`);
  }
  const applyPath = join(seccompDirectory, process.arch, 'apply-seccomp');
  if (!findProgram(applyPath)) throw new Error(`its seccomp filter, ${applyPath}, is not an executable file.`);
  return { bwrapPath, ripgrep: { command: ripgrepPath }, seccomp: { applyPath } };
}

/** Returns a shell command that runs `commandLine` without network. It changes this process's directory and PATH. */
export async function wrapCommand(commandLine: string[], seccompDirectory: string): Promise<string> {
  if (process.platform === 'win32' || !SandboxManager.isSupportedPlatform())
    throw new Error('it needs Linux, WSL 2 or macOS.');

  const directory = process.cwd();
  // The sandbox's own programs run unconfined, so none may come from the directory that agents write to.
  process.env.PATH = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((entry) => isAbsolute(entry) && !`${entry}${sep}`.startsWith(`${directory}${sep}`))
    .join(delimiter);
  // The library would create placeholders such as `.bashrc` in a writable working directory, and they would enter diffs.
  process.chdir('/');

  // `initialize` would start a proxy for the allowed domains. There are none, so the sandbox gets no route at all.
  SandboxManager.updateConfig({
    ...(process.platform === 'linux' && getLinuxConfig(seccompDirectory)),
    network: { allowedDomains: [], deniedDomains: [] },
    filesystem: createFilesystemPolicy(directory),
    mandatoryDenySearchDepth: 1,
  });
  return SandboxManager.wrapWithSandbox(quote(commandLine), '/bin/sh');
}
