import { expect, onTestFinished, test } from 'vitest';
import { isRunning } from '../support/host.ts';
import { listPids, createReadyPair, getErrorCode } from '../support/pair.ts';
import { startTestTandem } from '../support/running.ts';

test('a suspended Session Host causes HOST_UNRESPONSIVE, also after a server restart, and no Session is reported as ended', async () => {
  const tandem = await startTestTandem();
  const pair = await createReadyPair(tandem);
  const getHostState = async () => (await tandem.api('serverGet', {})).host;
  const { pid } = await getHostState();
  const resumeHost = () => void process.kill(pid, 'SIGCONT');
  process.kill(pid, 'SIGSTOP');
  onTestFinished(resumeHost);

  const errorCodes = await Promise.all([getErrorCode(tandem.createTask()), getErrorCode(pair.runAction('Close'))]);
  expect(errorCodes).toEqual(['HOST_UNRESPONSIVE', 'HOST_UNRESPONSIVE']);
  expect(await getHostState()).toEqual({ state: 'unresponsive', pid });

  await tandem.kill();
  await tandem.start();
  expect((await tandem.runCli(['task', 'list'])).stderr).toContain('kill -CONT');
  expect(await pair.getTask()).toMatchObject({ state: 'READY', slots: pair.first.slots });

  resumeHost();
  await expect.poll(getHostState).toEqual({ state: 'running', pid });
  await pair.dispatch();
  expect(listPids(pair.first).map(isRunning)).toEqual([true, true]);
});
