import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { startSshd } from './sshd.ts';
import { createTandem, type Tandem } from './tandem.ts';

/**
 * Another machine: a Tandem's directories and scripted agents behind an sshd. No server runs there until `addTo`. The
 * result's `api`, `scripted` and `runCli` reach it directly.
 */
export async function createRemoteMachine(name = 'big', options = {}) {
  const tandem = createTandem(options);
  const { HOME, SHELL, ...loginEnvironment } = tandem.env;
  const exports = Object.entries(loginEnvironment).map(([key, value]) => `export ${key}=${quote([value])}\n`);
  writeFileSync(join(HOME, '.profile'), `echo Welcome; printf 'no newline'\n${exports.join('')}`);
  const sshd = await startSshd(join(tandem.rootDirectory, 'ssh'), { HOME, SHELL });

  return {
    ...tandem,
    name,
    sshd,
    addTo: (local: Tandem) =>
      local.api('machineAdd', { name, destination: sshd.destination, sshConfig: sshd.sshConfig }),
    async dispose() {
      sshd.stop();
      await tandem.dispose();
    },
  };
}
