import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { getDataDirectory } from '#shared/node/paths';
import { AppError, getErrorMessage } from '#protocol/errors';
import { getBuiltFilePath } from '../../server/entry.ts';
import { withExamples } from '../arguments.ts';
import { findLiveAddress } from '../connection.ts';
import { printResult, sanitizeText, withProgress } from '../output.ts';
import type { ServiceBackend, ServiceDefinition } from '../service/definition.ts';
import { ensureServer } from '../start.ts';

/** A server listens within a second. After this timeout, `install` reports it as still starting. */
const START_TIMEOUT_MS = 15_000;
const POLL_INTERVAL_MS = 100;

interface ListenOptions {
  host: string;
  port: number;
}

/** Imported on demand, so that other commands start quickly. */
async function loadBackend(): Promise<ServiceBackend> {
  if (process.platform === 'darwin') return (await import('../service/launchd.ts')).createLaunchdBackend();
  if (process.platform === 'linux') return (await import('../service/systemd.ts')).createSystemdBackend();
  throw new AppError('SERVICE_FAILED', `There is no service for ${process.platform}: it needs systemd or launchd.`);
}

/** The file has no other variable, and so no secret. Agents get their Project's environment or the login shell's. */
function buildDefinition({ host, port }: ListenOptions): ServiceDefinition {
  // Homebrew deletes a version's directory at each upgrade, and keeps the link in `opt`.
  const nodePath = process.execPath.replace(/\/Cellar\/(node[^/]*)\/[^/]+\//, '/opt/$1/');
  return {
    command: [nodePath, getBuiltFilePath('tandem.js'), 'service', 'run', '--host', host, '--port', String(port)],
    environment: { TANDEM_HOME: getDataDirectory(), ...(process.env.PATH && { PATH: process.env.PATH }) },
  };
}

async function getStatus(backend: ServiceBackend) {
  const installed = existsSync(backend.filePath);
  const pid = installed ? await backend.findPid().catch(() => undefined) : undefined;
  const address = findLiveAddress(getDataDirectory());
  const url = address && address.pid === pid ? address.url : null;
  return { manager: backend.name, path: backend.filePath, installed, running: Boolean(pid), pid: pid ?? null, url };
}

type Status = Awaited<ReturnType<typeof getStatus>>;

function printStatus(status: Status, { logCommand }: ServiceBackend): void {
  const { installed, running, pid, url, path } = status;
  const state = running
    ? `It is running as process ${pid}${url ? `, on ${url}` : ''}. \`tandem\` opens it in the browser.`
    : `It is not running. \`tandem service install\` starts it, and \`${logCommand}\` shows its output.`;
  printResult(status, () =>
    installed
      ? sanitizeText(`The service is installed in ${path}.\n${state}`)
      : 'The service is not installed. `tandem service install` runs the server at login.',
  );
}

async function installService(backend: ServiceBackend, options: ListenOptions): Promise<Status> {
  try {
    mkdirSync(dirname(backend.filePath), { recursive: true });
    writeFileSync(backend.filePath, backend.formatFile(buildDefinition(options)), { mode: 0o644 });
  } catch (error) {
    throw new AppError('SERVICE_FAILED', `${backend.filePath} can't be written (${getErrorMessage(error)}).`);
  }
  await backend.activate().catch(({ detail }: AppError) => {
    throw new AppError('SERVICE_FAILED', `${backend.filePath} was written, but ${detail}`);
  });

  const deadline = Date.now() + START_TIMEOUT_MS;
  for (let wasRunning = false; ; await sleep(POLL_INTERVAL_MS)) {
    const status = await getStatus(backend);
    const isOverdue = Date.now() > deadline;
    if (status.url || (status.running && isOverdue)) return status;
    // launchd starts the job after `bootstrap` has returned.
    if (!status.running && (wasRunning || isOverdue || backend.name === 'systemd'))
      throw new AppError('SERVICE_FAILED', `The server exited while it started: \`${backend.logCommand}\` says why.`);
    wasRunning = status.running;
  }
}

async function uninstallService(backend: ServiceBackend): Promise<void> {
  if (!existsSync(backend.filePath)) return;
  // Where no service manager is reachable, nothing runs and only the file is left to remove.
  await backend.deactivate().catch(async (error: unknown) => {
    if ((await getStatus(backend)).running) throw error;
  });
  rmSync(backend.filePath, { force: true });
}

export function addServiceCommands(program: Command): void {
  const service = program.command('service').description('run the server at login, with systemd or launchd');

  const install = service
    .command('install')
    .description('install the service, or update it, and start it; it takes --port and --host')
    .action(async () => {
      const backend = await loadBackend();
      printStatus(await withProgress('Starting', () => installService(backend, program.opts())), backend);
    });
  withExamples(install, 'tandem service install', 'tandem service install --port 7500');

  service
    .command('uninstall')
    .description('stop the service and remove it; the agents go on')
    .action(async () => {
      const backend = await loadBackend();
      await uninstallService(backend);
      printStatus(await getStatus(backend), backend);
    });

  service
    .command('status')
    .description('show whether the service is installed and running')
    .action(async () => {
      const backend = await loadBackend();
      printStatus(await getStatus(backend), backend);
    });

  // What the service runs. Unlike `tandem`, it adds no Project, and writes no login link to the system's log.
  service.command('run', { hidden: true }).action(async () => {
    await ensureServer({ ...program.opts<ListenOptions>(), dataDirectory: getDataDirectory(), mustReplace: true });
  });
}
