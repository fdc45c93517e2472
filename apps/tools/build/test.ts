// `npm test`: gets what the checks and the tests need, then runs them all.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findSshd } from '../../../test/support/sshd-path.ts';
import { tryCommand, buildIfOutdated, installPackages, root, runCommand } from './setup.ts';

/**
 * Runs a package's command, and resolves to an error message if it fails. With `stdio` set to `pipe`, its output is
 * printed when it exits, so that the output of concurrent commands does not interleave.
 */
async function runTool(args: string[], stdio: 'pipe' | 'inherit' = 'pipe'): Promise<string | undefined> {
  const child = spawn(process.execPath, [String(process.env.npm_execpath), 'exec', '--no', '--', ...args], {
    cwd: root,
    stdio: ['ignore', stdio, stdio],
  });
  const chunks: Buffer[] = [];
  for (const stream of [child.stdout, child.stderr]) stream?.on('data', (chunk: Buffer) => chunks.push(chunk));
  await once(child, 'close');
  await new Promise((resolve) => process.stdout.write(Buffer.concat(chunks), resolve));
  return child.exitCode === 0 ? undefined : `\`${args.join(' ')}\` failed.`;
}

/** Waits for all of `toolRuns`. If any failed, prints their error messages and exits. */
async function exitOnFailure(toolRuns: Promise<string | undefined>[]) {
  const errorMessages = (await Promise.all(toolRuns)).filter(Boolean);
  if (errorMessages.length === 0) return;
  console.error(errorMessages.join('\n'));
  process.exit(1);
}

/** Installs Debian's `packages` when root. Otherwise exits with `errorMessage`. */
function installSystemPackages(packages: string[], errorMessage: string) {
  if (process.getuid?.() !== 0) {
    console.error(errorMessage);
    process.exit(1);
  }
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  runCommand('apt-get', ['update', '-qq'], { env });
  runCommand('apt-get', ['install', '-qq', '--yes', '--no-install-recommends', ...packages], { env });
}

function installGitTools() {
  const missing = ['git-lfs', 'git-crypt', 'gh'].filter((name) => !tryCommand(name, ['--version']));
  if (missing.length === 0) return;
  installSystemPackages(missing, `The tests need ${missing.join(' and ')} from your package manager.`);
}

/** What the check's sandbox needs on Linux when Claude Code plans. */
function installSandboxTools() {
  if (process.platform !== 'linux' || ['bwrap', 'rg'].every((name) => tryCommand(name, ['--version']))) return;
  installSystemPackages(['bubblewrap', 'ripgrep'], 'The tests need bubblewrap and ripgrep from your package manager.');
}

/** `systemd-analyze` verifies the unit that `tandem service install` writes. */
function installSystemd() {
  if (process.platform !== 'linux' || tryCommand('systemd-analyze', ['--version'])) return;
  installSystemPackages(['systemd'], 'The tests need systemd-analyze from your package manager.');
}

function installOpenSsh() {
  if (findSshd() && tryCommand('ssh', ['-V'])) return;
  installSystemPackages(
    ['openssh-client', 'openssh-server'],
    "The tests need OpenSSH's client and server from your package manager.",
  );
}

/** The one on PATH; else Playwright's; else Debian's, when root. */
async function installChromium() {
  const { findChromiumOnPath } = await import('../../../test/support/chromium.ts');
  const { chromium } = await import('@playwright/test');
  if (findChromiumOnPath() || existsSync(chromium.executablePath())) return;
  if (
    tryCommand(process.execPath, ['node_modules/@playwright/test/cli.js', 'install', 'chromium'], { timeout: 180_000 })
  )
    return;

  installSystemPackages(
    ['chromium', 'chromium-headless-shell', 'fonts-dejavu-core', 'fonts-noto-cjk'],
    "Playwright's Chromium could not be downloaded. Install Chromium with your package manager, and try again.",
  );
}

const compileCacheDirectory = mkdtempSync(join(tmpdir(), 'tandem-compile-cache-'));
process.env.NODE_COMPILE_CACHE = compileCacheDirectory;
process.on('exit', () => rmSync(compileCacheDirectory, { recursive: true, force: true, maxRetries: 5 }));

installPackages();

// The static checks need only those packages, so they run during the other downloads and the build.
const staticChecks = [['oxfmt', '--check'], ['oxlint', '--type-aware', '--deny-warnings'], ['tsc'], ['knip']].map(
  (args) => runTool(args),
);
installPackages('test/native');
await installChromium();
installGitTools();
installOpenSsh();
installSystemd();
installSandboxTools();
buildIfOutdated();
await exitOnFailure(staticChecks);

// Most tests spend much of their time waiting for other processes, so either runner alone leaves the cores partly idle.
await exitOnFailure([runTool(['vitest', 'run'], 'inherit'), runTool(['playwright', 'test'])]);
