/** Runs a server until `fault-injector.ts` or a timeout kills it. */
import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning } from '../support/host.ts';
import type { Tandem } from '../support/tandem.ts';
import type { SeededRandom } from './seeded-random.ts';

export const nodeArgs = ['--import', new URL('fault-injector.ts', import.meta.url).href];

const killPointLabels = {
  commit: 'a commit',
  effect: 'an effect',
  return: "a commit of a waiting call's return",
  git: 'the start of a Git process',
  fileWrite: "a file's write",
  parentWrite: "a file's write in the Project's directory",
};

/** Returns labels for how the server was killed. Now and then it also kills the Session Host. */
export async function runServerWithFault(
  tandem: Tandem,
  random: SeededRandom,
  { operation, timing, count }: { operation: string; timing: string; count: number },
  timeoutMs: number,
) {
  const isUp = await tandem.start({ nodeArgs, env: { FAULT_INJECTION: `${operation} ${timing} ${count}` } }).then(
    () => true,
    () => false,
  );

  const shouldKillHost = random.nextInt(15) === 0;
  const host =
    isUp && shouldKillHost ? (await tandem.api('serverGet', {}).catch(() => undefined))?.host.pid : undefined;
  if (host) await sleep(random.nextInt(400)).then(() => isRunning(host) && process.kill(host, 'SIGKILL'));

  const exitReason = await Promise.race([sleep(timeoutMs, 'moment', { ref: false }), tandem.waitForExit()]);
  await tandem.kill();
  if (exitReason !== 'moment' && exitReason !== 'SIGKILL')
    throw new Error(`The server ended by itself.\n${tandem.readLog()}`);
  return [
    exitReason === 'moment' ? 'at a random moment' : `${timing} ${killPointLabels[operation] ?? operation}`,
    ...(host ? ['with the Session Host'] : []),
  ];
}
