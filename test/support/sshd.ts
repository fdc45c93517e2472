/** A real sshd on loopback, as the current user, with its own keys, config and home. It reads nothing in ~/.ssh or /etc/ssh. */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { findSshd } from './sshd-path.ts';

/**
 * `env` is the environment of its sessions, and must have HOME. The listener starts `sshd -i` for each connection, as
 * inetd does, so that a test can cut or stall the link.
 */
export async function startSshd(directory: string, env: Record<string, string>, { alias = 'remote' } = {}) {
  const getPath = (name: string) => join(directory, name);
  const connections = new Set<{ pause(): void; resume(): void; destroy(): void }>();
  let isAccepting = true;

  function generateKey(name: string) {
    for (const suffix of ['', '.pub']) rmSync(getPath(name + suffix), { force: true });
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', '', '-f', getPath(name)]);
  }

  function writeServerConfig(overrides: typeof env = {}, lines: string[] = []) {
    const variables = Object.entries({ ...env, ...overrides }).map(([name, value]) => `"${name}=${value}"`);
    const config = [
      ...lines,
      `HostKey ${getPath('host_key')}`,
      `AuthorizedKeysFile ${getPath('user_key.pub')}`,
      'StrictModes no',
      'UsePAM no',
      'PasswordAuthentication no',
      'KbdInteractiveAuthentication no',
      'PermitUserRC no',
      'AcceptEnv *',
      `SetEnv ${variables.join(' ')}`,
    ];
    writeFileSync(getPath('sshd_config'), `${config.join('\n')}\n`);
  }

  const listener = createServer({ noDelay: true }, (socket) => {
    socket.on('error', () => {});
    if (!isAccepting) return void socket.destroy();
    const sshd = spawn(findSshd(), ['-i', '-f', getPath('sshd_config'), '-E', getPath('sshd.log')], {
      env: {},
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    sshd.stdin.on('error', () => {});
    socket.pipe(sshd.stdin);
    sshd.stdout.pipe(socket);
    const connection = {
      pause: () => sshd.stdout.unpipe(socket),
      resume: () => sshd.stdout.pipe(socket),
      destroy: () => socket.destroy(),
    };
    connections.add(connection);
    socket.once('close', () => {
      connections.delete(connection);
      sshd.stdin.destroy();
      sshd.stdout.destroy();
    });
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const { port } = listener.address() as AddressInfo;

  function writeClientConfig(lines: string[] = []) {
    const config = [
      ...lines,
      `Host ${alias}`,
      'HostName 127.0.0.1',
      `Port ${port}`,
      `User ${userInfo().username}`,
      `IdentityFile ${getPath('user_key')}`,
      'IdentitiesOnly yes',
      `UserKnownHostsFile ${getPath('known_hosts')}`,
      'GlobalKnownHostsFile /dev/null',
    ];
    writeFileSync(getPath('ssh_config'), `${config.join('\n')}\n`);
  }

  const trustHostKey = () =>
    writeFileSync(getPath('known_hosts'), `[127.0.0.1]:${port} ${readFileSync(getPath('host_key.pub'), 'utf8')}`);

  mkdirSync(directory, { recursive: true });
  // As root, sshd needs its privilege separation directory, which otherwise its service creates.
  if (process.getuid?.() === 0 && process.platform === 'linux')
    mkdirSync('/run/sshd', { recursive: true, mode: 0o755 });
  for (const name of ['host_key', 'user_key']) generateKey(name);
  writeServerConfig();
  writeClientConfig();
  trustHostKey();

  const sshd = {
    destination: alias,
    sshConfig: getPath('ssh_config'),
    getPath,
    /** For later connections. `overrides` are variables, and `lines` take precedence over the default config. */
    writeServerConfig,
    writeClientConfig,
    changeHostKey: () => generateKey('host_key'),
    trustHostKey,
    /** Withholds what the open connections send to the client. Requests still arrive. */
    stallReplies: () => connections.forEach((connection) => connection.pause()),
    refuseConnections: () => void (isAccepting = false),
    /** Closes every connection, and refuses new ones until `restoreLink`. */
    cutLink() {
      isAccepting = false;
      connections.forEach((connection) => connection.destroy());
    },
    restoreLink() {
      isAccepting = true;
      connections.forEach((connection) => connection.resume());
    },
    stop() {
      sshd.cutLink();
      listener.close();
    },
  };
  return sshd;
}
