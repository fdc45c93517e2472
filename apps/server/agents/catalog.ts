import untildify from 'untildify';
import { AppError } from '#protocol/errors';
import {
  builtInAgents,
  isSameName,
  type AdapterName,
  type AgentSettings,
  type BuiltInAgent,
  Settings,
} from '#protocol/settings';
import type { Adapter } from './adapter.ts';
import { antigravity } from './antigravity/adapter.ts';
import { claude } from './claude/adapter.ts';
import { codex } from './codex/adapter.ts';
import { gemini } from './gemini/adapter.ts';
import { createGenericAdapter } from './generic/adapter.ts';
import { opencode } from './opencode/adapter.ts';

/** In the order in which an executor is offered when the user has chosen none. */
const adapters: Record<BuiltInAgent, Adapter> = { antigravity, claude, opencode, gemini, codex };

export const listAdapters = (): [name: string, adapter: Adapter][] => Object.entries(adapters);

export const canPlan = (adapter: Adapter): boolean => adapter.conversation !== undefined;

const listPlannerAdapters = (): string[] => listAdapters().flatMap(([name, adapter]) => (canPlan(adapter) ? name : []));

/** An agent as the settings describe it, ready to be launched. */
export interface Agent {
  name: string;
  label: string;
  adapterName: AdapterName;
  adapter: Adapter;
  command: string;
  args: string[];
  env: Record<string, string>;
}

/** The built-in agents, then the user's own. */
export function listAgentNames(settings: Settings): string[] {
  const customNames = Object.keys(settings.agents).filter(
    (name) => !builtInAgents.some((agent) => isSameName(agent, name)),
  );
  return [...builtInAgents, ...customNames];
}

export const getAdapterName = (name: string, entry: AgentSettings): AdapterName | undefined =>
  entry.adapter ?? builtInAgents.find((agent) => isSameName(agent, name));

export function resolveAgent(settings: Settings, requestedName: string): Agent {
  const names = listAgentNames(settings);
  const name = names.find((candidate) => isSameName(candidate, requestedName));
  if (name === undefined) {
    throw new AppError('AGENT_UNKNOWN', `There is no agent "${requestedName}"; the agents are ${names.join(', ')}.`);
  }

  const entry = Object.entries(settings.agents).find(([key]) => isSameName(key, name))?.[1] ?? {};
  const kind = getAdapterName(name, entry) ?? 'generic';
  const adapter = kind === 'generic' ? createGenericAdapter(name, entry.screens) : adapters[kind];

  return {
    name,
    label: entry.label ?? (name === kind ? adapter.label : name),
    adapterName: kind,
    adapter: { ...adapter, enterDelay: entry.enterDelay ?? adapter.enterDelay, submitKey: entry.submitKey },
    command: untildify(entry.command ?? adapter.command),
    args: (entry.args ?? []).map((argument) => untildify(argument)),
    env: Object.fromEntries(Object.entries(entry.env ?? {}).map(([key, value]) => [key, untildify(value)])),
  };
}

/** Throws `AGENT_OPTION_REFUSED`, naming the option, if `agent.args` contains an unsupported one. */
export function checkOptions(agent: Agent, isPlanner: boolean): void {
  const rejection = agent.adapter.findRejectedOption?.(agent.args, { command: agent.command, isPlanner });
  if (!rejection) return;

  const reason = rejection.because.replace(/\.$/, '');
  throw new AppError(
    'AGENT_OPTION_REFUSED',
    `agents.${agent.name}.args holds "${rejection.option}": ${reason}.`,
    null,
    { field: ['agents', agent.name, 'args'] },
  );
}

export const describeNonPlanner = (name: string): string =>
  `"${name}" can't plan, because its adapter is not ${listPlannerAdapters().toSorted().join(' or ')}`;

/** Returns `agent`, or throws `INVALID_INPUT` if it can't plan. */
export function requirePlanner(agent: Agent): Agent {
  if (!canPlan(agent.adapter)) throw new AppError('INVALID_INPUT', `planner: ${describeNonPlanner(agent.name)}.`);
  return agent;
}

/**
 * The built-in planners that can replace `settings.planner` if it is not installed. There are none unless it is the
 * default agent with its default command: a choice of the user's is never replaced.
 */
export function listSubstitutePlanners(settings: Settings): Agent[] {
  const { name, command, adapter } = resolveAgent(settings, settings.planner);
  if (name !== Settings.parse({}).planner || command !== adapter.command) return [];
  return listPlannerAdapters()
    .map((other) => resolveAgent(settings, other))
    .filter((agent) => agent.name !== name && canPlan(agent.adapter));
}
