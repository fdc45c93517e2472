/** The package as users get it: installed outside the checkout, with install scripts off where npm allows that. */
import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { createTestTandem } from '../support/running.ts';
import { createRepository, runGit } from '../support/temp-directory.ts';

const checkout = fileURLToPath(new URL('../..', import.meta.url));

/** Runs npm without the environment variables that `npm test` sets for this checkout. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_|INIT_CWD$|NODE_ENV$)/.test(name)),
);
const runNpm = (cwd, ...args) =>
  promisify(execFile)('npm', [...args, '--no-audit', '--no-fund', '--prefer-offline'], {
    cwd,
    env,
    maxBuffer: 2 ** 26,
  });

/** A repository with this checkout's files as they are now, committed or not. */
function cloneCheckout(directory) {
  for (const name of runGit(checkout, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0')) {
    if (name && existsSync(join(checkout, name))) cpSync(join(checkout, name), join(directory, name));
  }
  return createRepository(directory, {});
}

/** The demo needs the installed server, Session Host, helper and page, and nothing else. INSTALLED_NODE runs it on another Node. */
async function expectWholeRound(tandem, prefix) {
  const program = realpathSync(join(prefix, 'bin/tandem'));
  expect(dirname(dirname(program))).toBe(join(prefix, 'lib/node_modules/tandem-workspace'));
  expect(existsSync(join(prefix, 'bin/workspace-message'))).toBe(true);
  await tandem.start({ node: process.env.INSTALLED_NODE, program, args: ['demo'] });

  const [{ id }] = (await tandem.api('workspaceTaskList', {})).items;
  await tandem.waitUntil(id, 'AWAITING_INPUT');
  await tandem.api('slotKeys', { id, slot: 'planner', text: '\r' });
  await tandem.waitUntil(id, 'APPROVED');

  const { url } = tandem.readAddress();
  const page = await (await fetch(`${url}/tasks/${id}`)).text();
  const script = await fetch(url + /src="(\/assets\/[^"]+)"/.exec(page)[1]);
  expect([script.status, script.headers.get('content-type')]).toEqual([200, expect.stringContaining('javascript')]);
  tandem.configure({ planner: 'claude' });
  const { findings } = await tandem.api('doctor', {});
  expect(findings.find(({ topic }) => topic === 'sandbox')).toMatchObject({ outcome: 'ok' });
  await tandem.api('serverStop', { all: true });
}

describe.concurrent('an installed Tandem', { timeout: 480_000 }, () => {
  it('runs a round and serves the page from the packed tarball', async ({ onTestFinished }) => {
    const tandem = createTestTandem({}, onTestFinished);
    const [packed, prefix] = [join(tandem.rootDirectory, 'packed'), join(tandem.rootDirectory, 'prefix')];
    mkdirSync(packed);
    await runNpm(checkout, 'pack', '--pack-destination', packed);
    await runNpm(
      packed,
      'install',
      '--global',
      '--prefix',
      prefix,
      '--ignore-scripts',
      join(packed, readdirSync(packed)[0]),
    );
    await expectWholeRound(tandem, prefix);
  });

  it('runs a round and serves the page when it is installed from Git', async ({ onTestFinished }) => {
    const tandem = createTestTandem({}, onTestFinished);
    const prefix = join(tandem.rootDirectory, 'prefix');
    await runNpm(
      tandem.rootDirectory,
      'install',
      '--global',
      '--prefix',
      prefix,
      `git+file://${cloneCheckout(join(tandem.rootDirectory, 'source'))}`,
    );
    await expectWholeRound(tandem, prefix);
  });
});
