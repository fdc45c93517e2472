import { homedir } from 'node:os';
import { basename, delimiter, resolve } from 'node:path';
import which from 'which';
import { AppError } from '#protocol/errors';
import type { AgentSummary, Settings } from '#protocol/settings';
import { canPlan, listAdapters, listAgentNames, listSubstitutePlanners, resolveAgent, type Agent } from './catalog.ts';

type Environment = Record<string, string | undefined>;

/** A command to find: an agent's, or a Custom Terminal's. */
type Program = Pick<Agent, 'command'> & Partial<Agent>;

const isPath = (command: string): boolean => basename(command) !== command;

function listSearchDirectories(program: Program, env: Environment, cwd: string): string[] {
  const path = program.env?.PATH ?? env.PATH ?? '';
  return [...new Set(path.split(delimiter).flatMap((directory) => (directory ? resolve(cwd, directory) : [])))];
}

/** Symbolic links are not resolved: a version manager's shim selects its program by the invoked name. */
export function findProgram(program: Program, env: Environment, cwd = homedir()): string | undefined {
  const directories = isPath(program.command) ? [cwd] : listSearchDirectories(program, env, cwd);
  for (const directory of directories) {
    const programPath = which.sync(resolve(directory, program.command), { nothrow: true });
    if (programPath) return programPath;
  }
  return undefined;
}

/** One sentence with the paths that were searched for `program`, and how to install it if known. */
export function describeMissingProgram(program: Program, env: Environment, cwd = homedir()): string {
  const { command, adapter } = program;
  const cause = isPath(command)
    ? `${resolve(cwd, command)} is not an executable file`
    : `"${command}" is in no folder of PATH (${listSearchDirectories(program, env, cwd).join(', ') || 'which is empty'})`;

  if (adapter && /\s-/.test(command)) return `${cause}; a command's arguments belong in "args".`;
  const source =
    command === adapter?.command && (adapter.installCommand ? `\`${adapter.installCommand}\`` : adapter.downloadSite);
  return source ? `${cause}; it comes from ${source}.` : `${cause}.`;
}

/** The absolute path of the program, looked up on the PATH that it will run with. */
export function requireProgram(program: Program, env: Environment, cwd: string): string {
  const programPath = findProgram(program, env, cwd);
  if (!programPath) throw new AppError('AGENT_NOT_FOUND', describeMissingProgram(program, env, cwd));
  return programPath;
}

export function listAgents(settings: Settings, env: Environment): AgentSummary[] {
  return listAgentNames(settings).map((name) => {
    const agent = resolveAgent(settings, name);
    return {
      name,
      label: agent.label,
      adapter: agent.adapterName,
      command: agent.command,
      installed: findProgram(agent, env) !== undefined,
      sandboxed: agent.adapter.isSandboxed(agent.args),
      canPlan: canPlan(agent.adapter),
      modelFields: (['model', 'effort'] as const).filter((field) => agent.adapter.taskOptions?.[field]),
      effortLevels: agent.adapter.taskOptions?.effortLevels ?? [],
      installCommand: agent.adapter.installCommand ?? null,
    };
  });
}

/** The planner for a new Task: `settings.planner`, unless only a substitute for it is installed. */
export function getDefaultPlanner(settings: Settings, env: Environment): string {
  const configured = resolveAgent(settings, settings.planner);
  return ([configured, ...listSubstitutePlanners(settings)].find((agent) => findProgram(agent, env)) ?? configured)
    .name;
}

/**
 * The executor for a new Task: `settings.executor`, else the first built-in agent that is installed, else the
 * planner's CLI, which is required anyway.
 */
export function getDefaultExecutor(settings: Settings, env: Environment): string {
  if (settings.executor !== undefined) return resolveAgent(settings, settings.executor).name;
  const [installedName] = listAdapters().find(([name]) => findProgram(resolveAgent(settings, name), env)) ?? [];
  return installedName ?? resolveAgent(settings, settings.planner).adapterName;
}
