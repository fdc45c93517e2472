/**
 * Runs on another machine as `node --eval SOURCE BUILD_ID`, so it must build to one small file. It installs the build in
 * the data directory, starts its server, and stays until the connection closes.
 */
import { spawnSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { existsSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { FORWARDED_AGENT_LINK, MESSAGE_PREFIX, type InstallerMessage, type InstallRequest } from '#protocol/installer';
import { ensurePrivateDirectory, getDataDirectory } from '#shared/node/paths';
import { removeUnusedBuilds, unpackBuild } from './builds.ts';

const dataDirectory = getDataDirectory();
const buildDirectory = join(dataDirectory, 'builds', String(process.argv[1]));

const sendMessage = (message: InstallerMessage) => console.log(`\n${MESSAGE_PREFIX}${JSON.stringify(message)}`);

function startServer(replace: boolean): InstallerMessage {
  const args = [
    join(buildDirectory, 'dist/tandem.js'),
    '--json',
    'machine',
    'accept',
    ...(replace ? ['--replace'] : []),
  ];
  // In the home directory, a repository of dotfiles would become a Project.
  const { stdout, stderr } = spawnSync(process.execPath, args, {
    cwd: '/',
    env: { ...process.env, TANDEM_HOME: dataDirectory },
    encoding: 'utf8',
  });
  if (!stdout) return { type: 'failed', cause: stderr };
  const result = JSON.parse(stdout) as { socketPath: string; token: string } | { error: { message: string } };
  return 'error' in result ? { type: 'failed', cause: result.error.message } : { type: 'started', ...result };
}

/** A forwarded agent's socket changes with each connection, and Sessions outlive it, so they get a link to it. */
function linkForwardedAgent(): void {
  const linkPath = join(dataDirectory, FORWARDED_AGENT_LINK);
  const { SSH_AUTH_SOCK: socketPath } = process.env;
  rmSync(linkPath, { force: true });
  if (!socketPath) return;
  symlinkSync(socketPath, linkPath);
  // sshd removes the socket's directory, which another user could then create.
  process.once('exit', () => {
    if (readlinkSync(linkPath) !== socketPath) return;
    rmSync(linkPath);
    symlinkSync('/dev/null', linkPath);
  });
}

function handleRequest({ archive, replace }: InstallRequest): void {
  ensurePrivateDirectory(dataDirectory);
  if (archive) unpackBuild(archive, buildDirectory);
  sendMessage({ type: 'installed' });
  linkForwardedAgent();
  const message = startServer(replace);
  if (message.type === 'started' && replace) removeUnusedBuilds(dataDirectory, buildDirectory);
  sendMessage(message);
}

process.title = 'tandem-link';
const tokenPath = join(dataDirectory, 'token');
sendMessage({
  type: 'probed',
  hasBuild: existsSync(buildDirectory),
  tokenDigest: existsSync(tokenPath) ? hash('sha256', readFileSync(tokenPath, 'utf8').trim()) : null,
});
createInterface(process.stdin).once('line', (line) => {
  try {
    handleRequest(JSON.parse(line) as InstallRequest);
  } catch (error) {
    sendMessage({ type: 'failed', cause: String(error) });
  }
});
