import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startTestTandem } from '../support/running.ts';

const faultInjectorArgs = ['--import', new URL('../crash/fault-injector.ts', import.meta.url).href];

test.for([
  { side: 'before', survives: true },
  { side: 'after', survives: false },
])("a server killed $side Delete's commit leaves all of the Task or none", async ({ side, survives }) => {
  const tandem = await startTestTandem();
  const { id } = await tandem.createReadyTask();
  await tandem.api('workspaceTaskSaveImage', { id, type: 'image/png', base64: 'AAAA' });
  await tandem.api('workspaceTaskArchive', { id });
  await tandem.runCli(['stop', '--all']);
  await tandem.waitForExit();
  const listTaskFiles = () => readdirSync(join(tandem.dataDirectory, 'tasks')).sort();

  await tandem.start({ args: [], nodeArgs: faultInjectorArgs, env: { FAULT_INJECTION: `commit ${side} 1` } });
  await expect(tandem.api('workspaceTaskDelete', { id })).rejects.toMatchObject({ code: 'SERVER_DOWN' });
  await tandem.waitForExit();
  expect(listTaskFiles()).toContain(id);

  await tandem.start();
  await expect.poll(listTaskFiles).toEqual(survives ? [id] : []);
  expect(await tandem.runCliJson('task', 'list', '--archived')).toHaveLength(survives ? 1 : 0);
});
