import type { Command } from 'commander';
import type { Machine } from '#protocol/machine';
import { resolveUserPath } from '#shared/node/paths';
import { withExamples } from '../arguments.ts';
import { api } from '../connection.ts';
import { applyStyle, formatElapsedTime, formatTable, printResult, sanitizeText } from '../output.ts';
import { ensureBackgroundServer, type ListenOptions } from '../run/background-server.ts';
import { formatFindings } from './doctor.ts';

const PROGRESS_INTERVAL_MS = 100;

const stepTexts: Record<NonNullable<Machine['step']>, string> = {
  connecting: 'Connecting with ssh',
  probing: 'Looking for Node.js and Git',
  copying: 'Copying Tandem',
  starting: 'Starting its server',
  checking: 'Looking for agents',
};

/** Prints each step of machine `name` to standard error, until the result is disposed. */
function printSteps(name: string): Disposable {
  let previousStep: Machine['step'] = null;
  async function printStep(): Promise<void> {
    const { machines } = await api('machineList', {});
    const step = machines.find((machine) => machine.name === name.toLowerCase())?.step;
    if (step && step !== previousStep) console.error(`${stepTexts[(previousStep = step)]}…`);
  }
  // The request that is being followed reports any error.
  return setInterval(() => void printStep().catch(() => {}), PROGRESS_INTERVAL_MS);
}

function formatMachines(machines: Machine[]): string {
  if (machines.length === 0) return 'There are no other machines. Add one with `tandem machine add NAME DESTINATION`.';
  const rows = machines.map(({ name, destination, status, lastContactAt, step, error }) => {
    const contact = lastContactAt && `Last contact ${formatElapsedTime(lastContactAt)} ago.`;
    const notes =
      status === 'connected' ? [] : [contact, error?.detail ?? error?.message, step && `${stepTexts[step]}…`];
    const statusText = applyStyle(status === 'connected' ? 'green' : 'yellow', status);
    return [name, destination, statusText, sanitizeText(notes.filter(Boolean).join(' '))];
  });
  return formatTable(rows);
}

const formatRemoval = (name: string, openTaskCount: number) =>
  `Removed ${name}. Its server and its Tasks (${openTaskCount} open) keep running there. Add it again to see them.`;

export function addMachineCommands(program: Command): void {
  const machine = program.command('machine').description('run Tasks on other machines, through ssh');

  withExamples(machine.command('add <name> <destination>'), 'tandem machine add big me@big.example.com')
    .description('install and start Tandem on a machine that `ssh DESTINATION` reaches without a prompt')
    .option('--ssh-config <file>', 'the file for `ssh -F`')
    .action(async (name: string, destination: string, { sshConfig }: { sshConfig?: string }) => {
      const { host, port } = program.opts<ListenOptions>();
      if (
        await ensureBackgroundServer({ host, port, isPortOptional: program.getOptionValueSource('port') === 'default' })
      )
        console.error('Started a server. It runs until `tandem stop`.');

      using _progress = printSteps(name);
      const added = await api('machineAdd', { name, destination, sshConfig: sshConfig && resolveUserPath(sshConfig) });
      printResult(added, () =>
        [
          formatFindings(added.diagnosis.findings),
          `${added.name} is connected. Start a Task there with \`tandem task new --machine ${added.name} --project DIR\`.`,
        ].join('\n'),
      );
    });

  machine
    .command('list')
    .description('list the machines, and why any is unreachable')
    .action(async () => {
      const { machines } = await api('machineList', {});
      printResult(machines, () => formatMachines(machines));
    });

  machine
    .command('reconnect <name>')
    .description('connect to an unreachable machine now')
    .action(async (name: string) => {
      using _progress = printSteps(name);
      const connected = await api('machineReconnect', { name });
      printResult(connected, () => formatMachines([connected]));
    });

  machine
    .command('remove <name>')
    .description('forget a machine; its Tasks keep running there')
    .action(async (name: string) => {
      const removal = await api('machineRemove', { name });
      printResult(removal, () => formatRemoval(removal.name, removal.openTaskCount));
    });

  machine
    .command('accept', { hidden: true })
    .description("start this machine's server for another machine, and print its socket and token")
    .option('--replace', 'replace a running server of another installation')
    .action(async ({ replace = false }: { replace?: boolean }) => {
      const { acceptConnection } = await import('../accept-connection.ts');
      console.log(JSON.stringify(await acceptConnection(replace)));
    });
}
