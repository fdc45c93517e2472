import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { JSDOM } from 'jsdom';
import { expect, onTestFinished, test } from 'vitest';
import { formatPropertyList } from '../../apps/cli/service/launchd.ts';
import { formatUnit } from '../../apps/cli/service/systemd.ts';
import { isRunning } from '../support/host.ts';
import { listPids } from '../support/pair.ts';
import { createTestTandem } from '../support/running.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

const isLinux = process.platform === 'linux';
const SPECIAL_NAME = '数据 100%h $HOME ${PATH}';

/** Checks the unit at `path` with systemd itself, and returns its command line and environment as systemd parsed them. */
function verifyUnit(path: string, homeDirectory: string) {
  const env = { PATH: process.env.PATH, HOME: homeDirectory, XDG_RUNTIME_DIR: homeDirectory, LANG: 'C.UTF-8' };
  const args = ['--user', '--man=no', 'verify', path];
  expect(spawnSync('systemd-analyze', args, { env, encoding: 'utf8' })).toMatchObject({ status: 0, stderr: '' });

  const dump = spawnSync('systemd-analyze', args, { env: { ...env, SYSTEMD_LOG_LEVEL: 'debug' }, encoding: 'utf8' });
  const listValues = (name: string) =>
    [...dump.stdout.matchAll(new RegExp(`^\\s+${name}: (.*)$`, 'gm'))].map(([, value]) => value);
  // The dump quotes the command line for a shell.
  const command = execFileSync('sh', ['-c', `printf '%s\\0' ${listValues('Command Line')[0]}`], { encoding: 'utf8' });
  return {
    command: command.split('\0').slice(0, -1),
    environment: listValues('Environment'),
    killMode: listValues('KillMode'),
  };
}

test.runIf(isLinux).for([SPECIAL_NAME, `O'Brien "a\\b" ;`])('systemd reads the path %s as text', (name) => {
  const { path: root, remove } = createTempDirectory();
  onTestFinished(remove);
  const directory = join(root, name);
  mkdirSync(directory);
  symlinkSync(process.execPath, join(directory, 'node'));
  const command = [join(directory, 'node'), join(directory, 'tandem.js'), 'service', 'run'];
  writeFileSync(join(root, 'tandem.service'), formatUnit({ command, environment: { TANDEM_HOME: directory } }));

  const unit = verifyUnit(join(root, 'tandem.service'), root);
  expect(unit.command.slice(-command.length)).toEqual(command);
  expect(unit).toMatchObject({ environment: [`TANDEM_HOME=${directory}`], killMode: ['process'] });
});

test('a launchd property list holds each path as text', () => {
  const path = `/Users/${SPECIAL_NAME} <a> & "b" ]]>`;
  const xml = formatPropertyList({ command: [path, 'run'], environment: { TANDEM_HOME: path } }, path);
  const { document } = new JSDOM(xml, { contentType: 'application/xml' }).window;
  const findValue = (key: string) =>
    [...document.querySelectorAll('key')].find((each) => each.textContent === key).nextElementSibling;

  expect([...findValue('ProgramArguments').children].map((each) => each.textContent)).toEqual([path, 'run']);
  expect([findValue('TANDEM_HOME').textContent, findValue('AbandonProcessGroup').tagName]).toEqual([path, 'true']);
});

/** A mock `systemctl`, since a test has no user manager. As with `KillMode=process`, it signals the main process only. */
const systemctlScript = String.raw`#!/bin/sh
echo "$*" >> "$HOME/calls"
[ -e "$HOME/no-bus" ] && { echo 'Failed to connect to bus' >&2; exit 1; }
pid=$(cat "$HOME/pid" 2>/dev/null)
case $2 in
  show) echo "${'$'}{pid:-0}" ;;
  restart | disable)
    [ -z "$pid" ] || { kill "$pid"; rm "$HOME/pid"; }
    [ "$2" = disable ] && exit
    eval "set -- $(sed -n 's/^ExecStart=://p' "$HOME/.config/systemd/user/tandem.service")"
    "$@" >> "$HOME/journal" 2>&1 < /dev/null &
    echo $! > "$HOME/pid" ;;
esac
`;

test.runIf(isLinux)(
  'the service takes over a running server, and its restart and removal leave the agents running',
  async () => {
    const tandem = await createTestTandem({ dataName: SPECIAL_NAME }).start();
    const { homeDirectory } = tandem;
    const agentPids = listPids(await tandem.createReadyTask());
    writeFileSync(join(homeDirectory, 'systemctl'), systemctlScript, { mode: 0o755 });
    const env = { PATH: `${homeDirectory}:${process.env.PATH}`, API_KEY: 'a-secret' };
    const runService = async (...args: string[]) =>
      JSON.parse((await tandem.runCli(['service', ...args, '--json'], { env })).stdout);
    const path = join(homeDirectory, '.config/systemd/user/tandem.service');
    expect(await runService('status')).toMatchObject({ manager: 'systemd', path, installed: false, running: false });

    const first = await runService('install', '--port', '0');
    expect(first).toMatchObject({ installed: true, running: true, pid: tandem.readAddress().pid });
    expect(await tandem.waitForExit()).toBe(0);
    expect(verifyUnit(path, homeDirectory).environment).toEqual([
      `TANDEM_HOME=${tandem.dataDirectory}`,
      `PATH=${env.PATH}`,
    ]);
    expect(readFileSync(join(homeDirectory, 'calls'), 'utf8')).toContain(
      '--user daemon-reload\n--user enable tandem.service\n',
    );

    expect((await runService('install', '--port', '0')).pid).not.toBe(first.pid);
    expect((await tandem.api('workspaceTaskList', {})).items).toMatchObject([{ state: 'READY' }]);
    expect(await runService('uninstall')).toMatchObject({ installed: false, running: false });
    await expect.poll(() => existsSync(join(tandem.dataDirectory, 'server.json'))).toBe(false);
    expect([agentPids.map(isRunning), readFileSync(join(homeDirectory, 'journal'), 'utf8')]).toEqual([
      [true, true],
      '',
    ]);

    writeFileSync(join(homeDirectory, 'no-bus'), '');
    expect((await runService('install')).error).toMatchObject({
      code: 'SERVICE_FAILED',
      detail: expect.stringContaining('Failed to connect to bus'),
    });
    expect(await runService('uninstall')).toMatchObject({ installed: false });
  },
);
