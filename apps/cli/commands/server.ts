import { existsSync } from 'node:fs';
import { InvalidArgumentError, type Command } from 'commander';
import type { Request } from '#shared/api-client';
import { getDataDirectory, resolveUserPath } from '#shared/node/paths';
import { AppError } from '#protocol/errors';
import { loadRepositories } from '../../server/entry.ts';
import { createNumberParser, withExamples } from '../arguments.ts';
import { api, findLiveAddress } from '../connection.ts';
import { openProject } from '../environment.ts';
import { sanitizeText, applyStyle, printResult, isJsonOutput, withProgress } from '../output.ts';
import { requireRepository } from '../repository.ts';
import { ensureServer, stopServer } from '../start.ts';
import { printWarnings } from '../warnings.ts';

const DEFAULT_PORT = 7433;

interface ServeOptions {
  port: number;
  host: string;
  open: boolean;
}

function parsePort(rawInput: string): number {
  const port = createNumberParser(0, 65_535)(rawInput);
  if (!Number.isInteger(port)) throw new InvalidArgumentError('It must be a whole number.');
  return port;
}

/** Rejects an empty address (from an unset variable, for example), with which Node would listen on all interfaces. */
function parseHost(rawInput: string): string {
  if (rawInput.trim() === '') throw new InvalidArgumentError('It must not be empty.');
  return rawInput.trim();
}

/** An explicit `directory` must be in a repository. The default, the working directory, need not be. */
async function findRepository(directory: string | undefined): Promise<string | undefined> {
  if (directory !== undefined) return requireRepository(directory);
  try {
    return await (await loadRepositories()).findRepositoryRoot(resolveUserPath('.'));
  } catch (error) {
    if (!(error instanceof AppError) || error.code !== 'NOT_A_REPOSITORY') throw error;
    if (!isJsonOutput) console.error(sanitizeText(error.message));
    return undefined;
  }
}

/** Detects a mistyped command, which is parsed as the directory argument, and excess arguments. */
function validateArguments(program: Command): void {
  const [argument = '', ...extraArguments] = program.args;
  if (/^[a-z-]+$/i.test(argument) && !existsSync(argument)) {
    const group = program.commands.find(({ commands }) => commands.some((command) => command.name() === argument));
    const hint = group ? `did you mean \`tandem ${group.name()} ${argument}\`?` : '`tandem --help` lists the commands.';
    throw new AppError('INVALID_INPUT', `"${argument}" is neither a command nor a folder; ${hint}`);
  }
  if (extraArguments.length > 0)
    throw new AppError('INVALID_INPUT', 'Give one folder, in quotes if its path has spaces.');
}

/** Prints a link to the workspace, with `message`, and opens it in the browser if `open` is true. */
async function printWorkspaceLink(
  route: Request<'linkCreate'>,
  message: { first: string; more?: string[] },
  open: boolean,
): Promise<void> {
  const address = await api('linkCreate', route);
  const { first, more = [] } = message;
  const lines = [`${sanitizeText(first)} This link opens it once:`, `  ${applyStyle('bold', address.link)}`, ...more];
  printResult(address, () => lines.join('\n'));

  if (!open) return;
  const browser = await (await import('open')).default(address.link).catch(() => undefined);
  // Without a desktop there is nothing to open, and the link is already on the screen.
  browser?.on('error', () => {});
}

const stopHint = applyStyle(
  'dim',
  'Ctrl-C stops the server and leaves the agents running. `tandem stop --all` ends them too.',
);

async function listPlannerWarnings(project: string | undefined): Promise<string[]> {
  const [{ agents }, { planner }] = await Promise.all([api('agentList', { project }), api('settingsGet', {})]);
  const agent = agents.find(({ name }) => name.toLowerCase() === planner.toLowerCase());
  if (!agent || agent.installed) return [];
  const installStep = agent.installCommand ? `Install it with \`${agent.installCommand}\`` : 'Install it';
  return [sanitizeText(`${agent.label} was not found. ${installStep}; until then, try the demo on the page.`)];
}

async function openWorkspace(directory: string | undefined, { port, host, open }: ServeOptions): Promise<void> {
  // First, so that a mistyped directory or command neither starts a server nor replaces one.
  const repository = await findRepository(directory);
  const isOwnServer = await ensureServer({ dataDirectory: getDataDirectory(), host, port });
  const project = repository === undefined ? undefined : await openProject(repository);
  await printWarnings();
  const first = `Tandem is ${isOwnServer ? '' : 'already '}running${project ? `, with ${project.path}` : ''}.`;
  const warnings = isJsonOutput
    ? []
    : await listPlannerWarnings(project?.id).catch(({ message }: AppError) => [sanitizeText(message)]);
  await printWorkspaceLink(
    { project: project?.id },
    { first, more: [...warnings, ...(isOwnServer ? [stopHint] : [])] },
    open,
  );
}

async function openDemo({ port, host, open }: ServeOptions): Promise<void> {
  const isOwnServer = await ensureServer({ dataDirectory: getDataDirectory(), host, port });
  const { id, cwd } = await api('demoStart', {});
  const steps = [
    '1. The scripted Codex asks whether to trust the folder. Press Enter in its terminal.',
    '2. Watch it send a round back and approve the next. Click the round in the header for their diffs.',
    '3. Close the Task with the power button, then Reopen it: the same conversation comes back.',
  ];
  await printWorkspaceLink(
    { task: id },
    {
      first: `The demo is running, with scripted agents in ${cwd}.`,
      more: [...steps, ...(isOwnServer ? [stopHint] : [])],
    },
    open,
  );
}

export function addServerCommands(program: Command): void {
  withExamples(
    program,
    'tandem ~/code/shop-api',
    'tandem task new --prompt "Add a rate limit to the login route"',
    'tandem task why 3fa',
  )
    .usage('[options] [dir]\n       tandem <command> [options]')
    .argument('[dir]', 'a folder in the Git repository to add as a Project (default: this one)')
    .option('--port <number>', 'the port to serve on; 0 picks a free one', parsePort, DEFAULT_PORT)
    .option('--host <address>', 'the address to listen on', parseHost, '127.0.0.1')
    .option('--no-open', 'do not open the browser')
    .helpCommand(true)
    .action((directory: string | undefined, options: ServeOptions) => {
      validateArguments(program);
      return openWorkspace(directory, options);
    });

  program
    .command('demo')
    .description('watch a scripted pair at work in a sample repository; it needs no agent and no account')
    .action(() => openDemo(program.opts<ServeOptions>()));

  program
    .command('stop')
    .description('stop the server; the agents go on without it')
    .option('--all', 'first close every Task and stop the Session Host')
    .action(async ({ all = false }: { all?: boolean }) => {
      const dataDirectory = getDataDirectory();
      if (!all && !findLiveAddress(dataDirectory))
        return printResult(
          { stopped: false },
          () => 'No server is running. `tandem stop --all` ends any agents that are.',
        );

      // Agents can be running with no server, and only a server can close their Tasks.
      const isOwnServer = all && (await ensureServer({ dataDirectory, host: '127.0.0.1', port: 0 }));
      const printStopped = () =>
        printResult({ stopped: true }, () =>
          all ? 'Every Task is closed, and Tandem has stopped.' : 'The server has stopped.',
        );
      if (isOwnServer) process.once('exit', (code) => code === 0 && printStopped());
      await withProgress('Stopping', () => stopServer(dataDirectory, all));
      printStopped();
    });

  program
    .command('token')
    .description("manage the API's token")
    .command('rotate')
    .description('replace the token, which signs every browser out, and print a new link')
    .action(async () => {
      await api('tokenRotate', {});
      const address = await api('linkCreate', {});
      printResult(address, () => `The old token no longer works. This link opens Tandem once:\n  ${address.link}`);
    });
}
