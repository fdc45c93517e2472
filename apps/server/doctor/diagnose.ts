import type { Diagnosis, Finding } from '#protocol/doctor';
import { AppError, getErrorMessage } from '#protocol/errors';
import { isSameName, Settings } from '#protocol/settings';
import { listAgentNames, listSubstitutePlanners, checkOptions, resolveAgent, type Agent } from '../agents/catalog.ts';
import { toAgentEnvironment } from '../agents/environment.ts';
import { getDefaultExecutor, getDefaultPlanner, findProgram, describeMissingProgram } from '../agents/installed.ts';
import { readSettings, getSettingsPath } from '../settings/file.ts';
import { checkDataDirectory, checkGit, checkNode, checkTerminal, createFindingFactory } from './machine.ts';
import { probeVersion } from './version.ts';

/** Checks every prerequisite of a Task. Read-only, and works without a server or valid settings. */
export async function runDiagnostics(dataDirectory: string, baseEnv: NodeJS.ProcessEnv): Promise<Diagnosis> {
  const env = toAgentEnvironment(baseEnv);
  const { settings, finding } = checkSettings(dataDirectory, env);
  const planner = resolveAgent(settings, getDefaultPlanner(settings, env));
  const selectedAgents = [planner.name, getDefaultExecutor(settings, env)];

  const agents = listAgentNames(settings).map((name) => {
    const agent = resolveAgent(settings, name);
    const hasCustomCommand = agent.adapterName === 'generic' || agent.command !== agent.adapter.command;
    const isRequired = hasCustomCommand || selectedAgents.some((other) => isSameName(other, name));
    return checkAgent(agent, isRequired, env, name === planner.name ? listSubstitutePlanners(settings) : undefined);
  });
  const [git, terminal, ...rest] = await Promise.all([
    checkGit(env),
    checkTerminal(),
    checkSandbox(planner, env),
    ...agents,
  ]);

  const findings = [checkNode(), git, terminal, checkDataDirectory(dataDirectory), finding, ...rest.flat()];
  return { ok: findings.every(({ outcome }) => outcome !== 'problem'), findings };
}

function checkSettings(dataDirectory: string, env: Record<string, string>): { settings: Settings; finding: Finding } {
  const createFinding = createFindingFactory('settings', 'Settings');
  try {
    const settings = readSettings(dataDirectory);
    const planner = resolveAgent(settings, getDefaultPlanner(settings, env)).label;
    const executor = resolveAgent(settings, getDefaultExecutor(settings, env)).label;
    return {
      settings,
      finding: createFinding('settings', { path: getSettingsPath(dataDirectory), planner, executor }),
    };
  } catch (error) {
    if (!(error instanceof AppError)) throw error;
    return {
      settings: Settings.parse({}),
      finding: createFinding('settingsInvalid', { cause: error.detail ?? error.message }),
    };
  }
}

/** Returns no finding if the planner's CLI has the sandbox built in. */
async function checkSandbox({ adapter, label, env: agentEnv }: Agent, env: Record<string, string>): Promise<Finding[]> {
  if (!adapter.checkSandbox?.findProblem) return [];
  const createFinding = createFindingFactory('sandbox', 'Check sandbox');
  const cause = await adapter.checkSandbox.findProblem({ ...env, ...agentEnv }).catch(getErrorMessage);
  return [
    cause ? createFinding('sandboxFailed', { cause, planner: label }) : createFinding('sandbox', { planner: label }),
  ];
}

/** Only the default planner has `substitutes`, which would replace it if they were installed. */
async function checkAgent(
  agent: Agent,
  isRequired: boolean,
  env: Record<string, string>,
  substitutes?: Agent[],
): Promise<Finding> {
  const createFinding = createFindingFactory('agent', agent.label);
  try {
    checkOptions(agent, substitutes !== undefined);
  } catch (error) {
    if (!(error instanceof AppError)) throw error;
    return createFinding('agentOptionRefused', { cause: error.detail ?? error.message });
  }

  const path = findProgram(agent, env);
  if (!path) {
    if (!isRequired) return { ...createFinding('agentAbsent'), outcome: 'absent' };
    const values = { cause: describeMissingProgram(agent, env), agent: agent.name };
    const substitute = substitutes?.[0];
    const installCommand = substitute?.adapter.installCommand;
    return installCommand
      ? createFinding('plannerMissing', { ...values, alternative: substitute.label, installCommand })
      : createFinding('agentMissing', values);
  }

  // An unknown CLI could interpret `--version` as anything, so it is not run.
  if (agent.adapterName === 'generic') return createFinding('agentGeneric', { path });

  const probeResult = await probeVersion(path, agent.args, { ...env, ...agent.env });
  if ('failure' in probeResult)
    return createFinding('agentFailed', { path, cause: probeResult.failure, agent: agent.name });
  return createFinding(agent.adapter.isSandboxed(agent.args) ? 'agentInSandbox' : 'agentWithoutSandbox', {
    ...probeResult,
    path,
  });
}
