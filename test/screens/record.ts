/**
 * Records the screens in fixtures/screens from the CLIs themselves: `npm run record-screens [-- NAME...]`.
 * Run it when a pinned CLI changes. The unit tests then say which rules no longer hold.
 */
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import WebSocket from 'ws';
import { TERMINAL_PATH } from '#protocol/host';
import { ensurePrivateDirectory, getSocketPath } from '#shared/node/paths';
import { saveColors } from '#shared/node/terminal-colors';
import { Settings } from '#protocol/settings';
import { resolveAgent } from '../../apps/server/agents/catalog.ts';
import { HostClient } from '../../apps/server/host/client.ts';
import { getBuiltFilePath } from '../../apps/server/installation.ts';
import { startModelStub } from '../../fixtures/model/stub.ts';
import { createRepository, createTempDirectory, writeFiles } from '../support/temp-directory.ts';
import { ScreenRecorder } from './screen-recorder.ts';
import { recordingTargets, type RecordingTarget, type RecordingRun } from './recording-targets.ts';
import { variantTargets } from './variant-targets.ts';

const defaultSizes = [
  { columns: 120, rows: 36 },
  { columns: 60, rows: 20 },
  { columns: 40, rows: 24 },
];
type Size = (typeof defaultSizes)[number];

const repositoryRoot = fileURLToPath(new URL('../../', import.meta.url));

/** Resizes through a viewer connection, because only a viewer can set a terminal's size. */
async function resizeTerminal(dataDirectory: string, id: string, size: Size) {
  const viewer = new WebSocket(`ws+unix:${getSocketPath(dataDirectory, 'host')}:${TERMINAL_PATH}${id}`);
  await once(viewer, 'open');
  viewer.send(JSON.stringify({ type: 'show', ...size, resumed: false }));
  await once(viewer, 'message');
  viewer.close();
}

/** Runs the CLI once, as Tandem launches it, and resolves with the screens that `script` captures. */
async function recordScreens({ setUp, script, colors }: RecordingRun, size: Size) {
  const id = randomUUID();
  const tempDirectory = createTempDirectory();
  const homeDirectory = join(tempDirectory.path, 'home');
  const cwd = createRepository(join(homeDirectory, 'demo'));
  const model = await startModelStub();
  const dataDirectory = join(tempDirectory.path, 'data');
  const host = new HostClient(dataDirectory, () => {});

  try {
    if (colors) saveColors(ensurePrivateDirectory(dataDirectory), colors);
    const settings = Settings.parse({ agents: { target: setUp({ home: homeDirectory, cwd, model: model.url }) } });
    const { adapter, command, args, env: agentEnv } = resolveAgent(settings, 'target');
    const env = { PATH: process.env.PATH!, ...agentEnv };
    const helper = { command: process.execPath, args: [getBuiltFilePath('workspace-message.js')], variables: [] };
    const launch = await adapter.launch({ command, args, env, cwd, helper, sessionDirectory: tempDirectory.path });

    await host.launch({
      id,
      intent: 'recording',
      command: '/bin/sh',
      // The CLI starts on Enter, after the terminal has been resized.
      args: ['-c', 'read start; exec "$@"', 'sh', command, ...launch.args],
      cwd,
      env: { ...env, ...launch.env },
      watch: false,
    });

    const recorder = new ScreenRecorder(host, id);
    await resizeTerminal(dataDirectory, id, size);
    await recorder.press('\r');
    await script(recorder, model);
    // A replacement of the same length preserves every row's layout.
    return JSON.parse(JSON.stringify(recorder.screens).replaceAll(basename(tempDirectory.path), 'tandem-sample'));
  } finally {
    await host.shutdown();
    await model.close();
    tempDirectory.remove();
  }
}

async function saveRecording({ name, runs, ...metadata }: Omit<RecordingTarget, 'sizes'>, size: Size) {
  const file = `fixtures/screens/${name}/${size.columns}x${size.rows}.json`;
  try {
    const shots = [];
    for (const run of runs) shots.push(...(await recordScreens(run, size)));

    const text = `${JSON.stringify({ ...metadata, shots }, null, 1)}\n`;
    if (text.includes(repositoryRoot)) throw new Error(`A recorded screen contains the local path ${repositoryRoot}.`);
    writeFiles(repositoryRoot, { [file]: text });
    console.log(`${file}: ${shots.length} screens`);
  } catch (error) {
    console.error(`${file} was not updated. ${String(error)}`);
    process.exitCode = 1;
  }
}

const requestedPrefixes = process.argv.slice(2);
for (const { sizes = defaultSizes, ...target } of [...recordingTargets, ...variantTargets]) {
  if (requestedPrefixes.length > 0 && !requestedPrefixes.some((prefix) => target.name.startsWith(prefix))) continue;
  await Promise.all(sizes.map((size) => saveRecording(target, size)));
}
