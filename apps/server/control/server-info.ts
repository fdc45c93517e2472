import { version } from '#protocol/version';
import type { ServerInfo } from '#protocol/workspace';
import type { TaskRepository } from '../database/task-repository.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Supervisor } from '../sessions/supervisor.ts';

interface Dependencies {
  dataDirectory: string;
  runtime: Runtime;
  tasks: TaskRepository;
  supervisor: Supervisor;
}

export const buildServerInfo = ({ dataDirectory, supervisor, runtime, tasks }: Dependencies): ServerInfo => ({
  version,
  pid: process.pid,
  home: dataDirectory,
  host: supervisor.hostState,
  stalled: runtime.isStalled,
  orphans: supervisor.orphans.list(),
  unreadable: [...runtime.unreadable].flatMap((id) => tasks.getSummary(id) ?? []),
});
