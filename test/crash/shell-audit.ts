/** The shells, run commands, ports and included files of a chaos run. */
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { listProcesses } from '#shared/node/process-table';
import type { Task } from '#protocol/task';
import type { Tandem } from '../support/tandem.ts';
import { writeFiles } from '../support/temp-directory.ts';

const getRunLogPath = ({ rootDirectory }: Tandem) => join(rootDirectory, 'runs.log');

/** Gives the Project a run command that logs each launch, and an ignored file for its worktrees. */
export async function prepareProject(tandem: Tandem): Promise<void> {
  writeFiles(tandem.repository, { '.worktreeinclude': '.env\n', '.env': 'A=1\n' });
  appendFileSync(join(tandem.repository, '.git/info/exclude'), '.worktreeinclude\n.env\n');
  appendFileSync(getRunLogPath(tandem), '');
  await tandem.runCli([
    'project',
    'run',
    `echo $TANDEM_SESSION $TANDEM_PORT >> ${quote([getRunLogPath(tandem)])}; cat`,
  ]);
}

/** Call it once every Task in `views` is closed. */
export async function findShellFaults(tandem: Tandem, views: Task[]): Promise<string[]> {
  const { items } = await tandem.api('workspaceTaskList', { show: 'all', limit: 100 });
  const { orphans } = await tandem.api('serverGet', {});
  const faults = orphans.map(({ sessionId }) => `${sessionId} is an orphan.`);

  const sessionIds = new Set(views.flatMap(({ shells }) => shells.map(({ sessionId }) => sessionId)));
  for (const line of readFileSync(getRunLogPath(tandem), 'utf8').split('\n').filter(Boolean)) {
    const [sessionId, port] = line.split(' ');
    if (sessionIds.has(sessionId)) faults.push(`${sessionId} was launched twice.`);
    sessionIds.add(sessionId);
    const owners = items.filter((task) => task.port === Number(port));
    if (owners.length !== 1 || !sessionId.startsWith(owners[0].id))
      faults.push(`${sessionId} got port ${port}, which is not its Task's alone.`);
  }
  const processes = await listProcesses();
  for (const sessionId of sessionIds) {
    if (processes.some((entry) => entry.hasVariable(`TANDEM_SESSION=${sessionId}`)))
      faults.push(`${sessionId} is still running after Close.`);
  }
  for (const { id, worktree, state } of items) {
    if (worktree && state !== 'CLOSED' && !existsSync(join(worktree.path, '.env')))
      faults.push(`The worktree of ${id} lacks its included file.`);
  }
  return faults;
}
