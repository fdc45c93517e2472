/** Converts a Session's `LaunchSpec` to a command line and an environment. */
import { existsSync, mkdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { quote } from 'shell-quote';
import writeFileAtomic from 'write-file-atomic';
import type { LaunchSpec } from '#machines/outputs';
import { hasPendingMessage } from '#machines/selectors/activity';
import { isCustomTerminal, type ShellKind, type SlotName } from '#machines/vocabulary';
import { credentialVariables, helperVariables } from '#protocol/agent-call';
import type { Launch } from '#protocol/host';
import { ensurePrivateDirectory } from '#shared/node/paths';
import { formatPlannerContext, formatSubdirectoryNote, type PlannerContext } from '#shared/prompts/planner-context';
import { buildContextPrompt, buildRolePrompt, getRoleRules } from '#shared/prompts/prompts';
import { AppError } from '#protocol/errors';
import { isSameName } from '#protocol/settings';
import { checkOptions, listAdapters, type Agent } from '../agents/catalog.ts';
import { requireProgram } from '../agents/installed.ts';
import { applyModelSelection } from '../agents/task-arguments.ts';
import { AgentHomes } from '../conversations/agent-homes.ts';
import { locateRecord, type RecordLocation } from '../conversations/record-location.ts';
import { getBuiltFilePath } from '../installation.ts';
import { resolveMovedPath } from '../projects/former-paths.ts';
import { getPlannerContext } from '../projects/planner-context.ts';
import type { ProjectService } from '../projects/service.ts';
import type { TaskVariables } from '../projects/task-variables.ts';
import type { Secrets } from '../secrets.ts';
import type { SettingsService } from '../settings/service.ts';
import { getModelSelection, type StoredTask } from '../database/task-repository.ts';
import { getWorkingDirectory } from '../database/working-directory.ts';
import { getSessionDirectory } from '../storage/directories.ts';
import { adaptArgumentsToBatchFile, hasBatchMetacharacter } from '../agents/batch-file.ts';
import { listSessionHomes, saveProfile, type Profile } from './profile.ts';
import { parseTerminalCommand, toShellCommand } from './terminal-command.ts';

interface Dependencies {
  dataDirectory: string;
  settings: SettingsService;
  projects: ProjectService;
  taskVariables: TaskVariables;
  secrets: Secrets;
}

type TaskLocation = Pick<StoredTask, 'projectId' | 'metadata'>;

/** The run command is the Project's, so it starts at the root, as its check and its setup do. */
const getLaunchDirectory = ({ metadata }: TaskLocation, shellKind?: ShellKind): string =>
  shellKind === 'run' ? metadata.cwd : getWorkingDirectory(metadata);

/** Creates the subdirectory in a worktree, whose branch need not have it: Git tracks no empty directory. */
function requireLaunchDirectory(task: TaskLocation, shellKind?: ShellKind): string {
  const { cwd: root, worktree } = task.metadata;
  const directory = getLaunchDirectory(task, shellKind);
  if (existsSync(directory)) return directory;
  if (!worktree || !existsSync(root)) {
    const advice = worktree || existsSync(root) ? '' : ' If its repository has moved, relocate the Project.';
    throw new AppError('FOLDER_NOT_FOUND', `The Task's folder, ${directory}, is gone.${advice}`);
  }
  mkdirSync(directory, { recursive: true });
  return directory;
}

/** The label with which a restarted server matches a hosted Session to its `LaunchSpec`. */
export const getLaunchLabel = (task: StoredTask, { slot, generation, agent, resume }: LaunchSpec): string =>
  JSON.stringify([task.id, slot, generation, agent, resume]);

export class Launcher {
  readonly #dependencies: Dependencies;
  readonly #helper = {
    command: process.execPath,
    args: [getBuiltFilePath('workspace-message.js')],
    variables: helperVariables,
  };
  readonly #homesByAdapter = new Map<string, AgentHomes>();
  #shimDirectory: string | undefined;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
    const { dataDirectory } = dependencies;
    for (const [adapterName, { conversation }] of listAdapters()) {
      if (!conversation) continue;
      const homes = new AgentHomes({
        dataDirectory,
        adapterName,
        conversations: conversation,
        listSessionHomes: () => listSessionHomes(dataDirectory, adapterName),
      });
      this.#homesByAdapter.set(adapterName, homes);
    }
  }

  /** Resolves the command, arguments and environment for `slot`, or throws with the cause. Starts no process. */
  async resolveProgram(task: TaskLocation, slot: SlotName, agentName: string) {
    const { projectId, metadata } = task;
    const cwd = requireLaunchDirectory(task);
    const baseEnv = await this.#dependencies.projects.getEnvironment(projectId);

    if (isCustomTerminal(slot)) {
      const terminal = parseTerminalCommand(metadata.custom?.[slot] ?? '', baseEnv);
      return { command: requireProgram(terminal, baseEnv, cwd), args: terminal.args, env: baseEnv, agent: undefined };
    }
    const agent = this.#dependencies.settings.getAgent(agentName);
    checkOptions(agent, slot === 'planner');
    const args = applyModelSelection(agent, getModelSelection(metadata, slot, agent.name));
    // A relative command in the settings names the same program for each Task of a Project.
    return { command: requireProgram(agent, baseEnv, metadata.cwd), args, env: { ...baseEnv, ...agent.env }, agent };
  }

  /** As `resolveProgram`, for a Session without a slot. */
  async resolveShellProgram(task: TaskLocation, kind: ShellKind) {
    const { projects } = this.#dependencies;
    const { projectId } = task;
    const cwd = requireLaunchDirectory(task, kind);
    const env = await projects.getEnvironment(projectId);
    const { run } = projects.get(projectId);
    const program = kind === 'shell' ? parseTerminalCommand('', env) : run !== null && toShellCommand(run);
    if (!program) throw new AppError('NO_RUN_COMMAND');
    return { command: requireProgram(program, env, cwd), args: program.args, env, cwd };
  }

  /** Validates the record of Conversation `id` in the home with which `agentName` would resume it. */
  async checkRecord(
    { id: taskId, projectId, metadata, derived }: StoredTask,
    agentName: string,
    id: string,
  ): Promise<RecordLocation> {
    const cwd = getWorkingDirectory(metadata);
    const agent = this.#dependencies.settings.getAgent(agentName);
    const { conversation } = agent.adapter;
    if (!conversation) return { verdict: 'missing' };

    const env = { ...(await this.#dependencies.projects.getEnvironment(projectId)), ...agent.env };
    const home = conversation.getHome({ ...env, ...(await this.#findHomeOverride(agent, env, id, cwd)) }, cwd);
    const project = this.#dependencies.projects.get(projectId);
    const isHeld = id === derived.conversation.id;
    const location = await locateRecord(conversation, {
      home,
      id,
      cwd,
      resolveMovedPath: (path) => resolveMovedPath(project, path, isHeld),
    });
    const owners = (await conversation.listOwnerProcesses?.({ home, id })) ?? [];
    const ownerPid = owners.find((owner) => !owner.hasVariable(`${credentialVariables.task}=${taskId}`))?.pid;
    return { ...location, ownerPid };
  }

  /** Selects another home if Conversation `id` is not in that of `env`, unless the agent's settings select one. */
  async #findHomeOverride(
    agent: Agent,
    env: Record<string, string>,
    id: string,
    cwd: string,
  ): Promise<Record<string, string>> {
    const { conversation } = agent.adapter;
    if (!conversation || agent.env[conversation.homeVariable]) return {};
    return this.#homesByAdapter.get(agent.adapterName)?.findOverride(env, id, cwd) ?? {};
  }

  /** The context that a launch gives with the role. Undefined unless it is a fresh planner that gets its role at once. */
  getRoleContext(task: StoredTask, { slot, resume }: LaunchSpec): PlannerContext | undefined {
    if (slot !== 'planner' || resume || hasPendingMessage(task.derived)) return undefined;
    const context = getPlannerContext(this.#dependencies.projects, task);
    // On Windows the role can pass through cmd.exe, so such a context goes with the first delivery.
    return process.platform === 'win32' && hasBatchMetacharacter(Object.values(context).join()) ? undefined : context;
  }

  async prepare(task: StoredTask, launchSpec: LaunchSpec, logPort: number): Promise<Launch> {
    const { dataDirectory, secrets, settings, taskVariables } = this.#dependencies;
    const { session, slot, resume } = launchSpec;
    if (slot === null) return this.#prepareShell(task, launchSpec);
    const cwd = getLaunchDirectory(task);
    const { command, args, agent, ...program } = await this.resolveProgram(task, slot, launchSpec.agent);
    const { language, startupSeconds, agents } = settings.last;
    const sessionDirectory = getSessionDirectory(dataDirectory, task.id, session);
    const common = { id: session, intent: getLaunchLabel(task, launchSpec), command, cwd };
    const homeOverride = agent && resume ? await this.#findHomeOverride(agent, program.env, resume, cwd) : {};
    const env = {
      ...program.env,
      ...homeOverride,
      ...(await taskVariables.get(task)),
      ...this.#getCredentialVariables(task, { ...launchSpec, slot }),
      TANDEM_HOME: dataDirectory,
    };

    if (!agent || isCustomTerminal(slot)) {
      saveProfile(sessionDirectory, { language, startupSeconds });
      return { ...common, args, env, watch: false };
    }

    const { adapter } = agent;
    const isPlanner = slot === 'planner';
    const screens = Object.entries(agents).find(([name]) => isSameName(name, agent.name))?.[1].screens;
    const isRoleDeferred = isPlanner && !resume && adapter.role !== 'typed' && hasPendingMessage(task.derived);
    const profile: Profile = {
      isRoleDeferred,
      agent: { adapter: agent.adapterName, screens, enterDelay: adapter.enterDelay, submitKey: adapter.submitKey },
      home: isPlanner ? this.#homesByAdapter.get(agent.adapterName)?.recordLaunch(env, cwd) : undefined,
      language,
      startupSeconds,
    };
    saveProfile(sessionDirectory, profile);

    const agentEnv = {
      ...env,
      TANDEM_LANGUAGE: language,
      PATH: [this.ensureShimDirectory(), program.env.PATH ?? []].flat().join(delimiter),
    };
    const logEvents = isPlanner ? adapter.conversation?.logEvents : undefined;
    const logPath = logEvents ? `/${secrets.deriveSessionSecret(session, 'logs')}/v1/logs` : undefined;
    const context = this.getRoleContext(task, launchSpec);
    const executorNote = isPlanner ? undefined : formatSubdirectoryNote(language, task.metadata.subdirectory);
    const contextText = context ? formatPlannerContext(language, context) : executorNote;
    const hasFirstPrompt = !resume && !isRoleDeferred;
    // A system prompt is passed on a resume too, because a compaction renders it again.
    const prompts =
      adapter.role === 'systemPrompt'
        ? {
            role: [getRoleRules(language, slot, adapter.tools), executorNote].filter(Boolean).join('\n\n'),
            firstPrompt: isPlanner && hasFirstPrompt ? buildContextPrompt(language, contextText) : undefined,
          }
        : { role: hasFirstPrompt ? buildRolePrompt(language, slot, adapter.tools, contextText) : undefined };
    const launch = await adapter.launch({
      command,
      args,
      env: agentEnv,
      cwd,
      rootDirectory: task.metadata.subdirectory && task.metadata.cwd,
      isRelocated: this.#dependencies.projects.get(task.projectId).formerPaths.length > 0,
      isPlanner,
      ...prompts,
      resume: resume ?? undefined,
      logEndpoint: logPath && `http://127.0.0.1:${logPort}${logPath}`,
      helper: this.#helper,
      sessionDirectory,
    });
    if (adapter.signals) {
      const signals = { slot, agent: agent.name, cwd, launchedAt: Date.now(), config: launch.signalConfig ?? {} };
      saveProfile(sessionDirectory, { ...profile, signals });
    }
    const launchArgs = adaptArgumentsToBatchFile(command, launch.args);
    return {
      ...common,
      args: launchArgs,
      env: { ...agentEnv, ...launch.env },
      watch: true,
      submitKey: adapter.submitKey,
      logPath,
      logEvents,
    };
  }

  /** A shell gets no credentials, so `workspace-message` fails in it. */
  async #prepareShell(task: StoredTask, launchSpec: LaunchSpec): Promise<Launch> {
    const { session: id, shellKind = 'shell' } = launchSpec;
    const { dataDirectory, taskVariables } = this.#dependencies;
    const program = await this.resolveShellProgram(task, shellKind);
    const variables = await taskVariables.get(task);
    // Many servers read PORT, so their link works without a change to the command.
    const portVariable = shellKind === 'run' ? { PORT: variables.TANDEM_PORT } : undefined;
    const env = { ...program.env, ...variables, ...portVariable, TANDEM_HOME: dataDirectory };
    return { ...program, id, intent: getLaunchLabel(task, launchSpec), env, watch: false };
  }

  /** Returns a PATH directory with only the `workspace-message` shim, which runs the server's Node executable. */
  ensureShimDirectory(): string {
    if (this.#shimDirectory) return this.#shimDirectory;
    const directory = ensurePrivateDirectory(join(this.#dependencies.dataDirectory, 'bin'));
    const commandLine = [this.#helper.command, ...this.#helper.args];
    const [name, script] =
      process.platform === 'win32'
        ? ['workspace-message.cmd', `@"${commandLine.join('" "')}" %*\r\n`]
        : ['workspace-message', `#!/bin/sh\nexec ${quote(commandLine)} "$@"\n`];
    writeFileAtomic.sync(join(directory, name), script, { mode: 0o700, fsync: false });
    return (this.#shimDirectory = directory);
  }

  #getCredentialVariables(
    task: StoredTask,
    { slot, session, generation }: LaunchSpec & { slot: SlotName },
  ): Record<string, string> {
    return {
      [credentialVariables.task]: task.id,
      [credentialVariables.slot]: slot,
      [credentialVariables.session]: session,
      [credentialVariables.generation]: String(generation),
      [credentialVariables.secret]: this.#dependencies.secrets.deriveSessionSecret(session, 'claims'),
    };
  }
}
