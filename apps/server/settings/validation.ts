import { isSameName, type AgentSettings, type Settings } from '#protocol/settings';
import { canPlan, describeNonPlanner, getAdapterName, listAgentNames, resolveAgent } from '../agents/catalog.ts';
import { findPatternTimeout } from '../agents/generic/user-pattern.ts';

interface ValidationError {
  path: string[];
  message: string;
}

/** Returns the first semantic error in `settings`, which have already passed schema validation. */
export function findValidationError(settings: Settings): ValidationError | undefined {
  const configured = Object.keys(settings.agents);

  for (const [name, agent] of Object.entries(settings.agents)) {
    const first = configured.find((other) => isSameName(other, name));
    if (first !== name) return { path: ['agents', name], message: `is the same name as "${first}"` };

    const validationError = findAgentError(name, agent);
    if (validationError) return { ...validationError, path: ['agents', name, ...validationError.path] };
  }

  const names = listAgentNames(settings);
  const selections = [
    { path: ['planner'], selectedName: settings.planner },
    { path: ['executor'], selectedName: settings.executor },
    ...settings.fallbackExecutors.map((selectedName) => ({ path: ['fallbackExecutors'], selectedName })),
  ];
  for (const { path, selectedName } of selections) {
    if (selectedName !== undefined && !names.some((name) => isSameName(name, selectedName))) {
      return { path, message: `there is no agent "${selectedName}"; the agents are ${names.join(', ')}` };
    }
  }

  if (!canPlan(resolveAgent(settings, settings.planner).adapter)) {
    return { path: ['planner'], message: describeNonPlanner(settings.planner) };
  }
  return undefined;
}

function findAgentError(name: string, agent: AgentSettings): ValidationError | undefined {
  const adapter = getAdapterName(name, agent);
  if (!adapter) {
    return { path: ['adapter'], message: 'is needed for an agent that is not built in; "generic" takes any CLI' };
  }
  if (adapter === 'generic' && !agent.command) {
    return { path: ['command'], message: 'is needed with the generic adapter' };
  }
  if (adapter !== 'generic' && agent.screens) {
    return { path: ['screens'], message: 'applies only to the generic adapter' };
  }
  for (const [key, source] of Object.entries(agent.screens ?? {})) {
    const message = typeof source === 'string' && findPatternTimeout(source);
    if (message) return { path: ['screens', key], message };
  }
  return undefined;
}
