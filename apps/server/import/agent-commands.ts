/**
 * Imports the agents' commands from `.agent-bus/config.json`. Anyone who can commit to the repository can write that
 * file, so a command is saved only with the token of the preview that showed it.
 */
import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { AppError } from '#protocol/errors';
import type { AgentCommand, AgentCommandPreview } from '#protocol/import';
import { builtInAgents, isSameName, type AdapterName, type Settings } from '#protocol/settings';
import { resolveUserPath } from '#shared/node/paths';
import { listAgentNames, resolveAgent } from '../agents/catalog.ts';
import { saveSettings } from '../settings/file.ts';
import { readJson, UnusableFileError } from './source.ts';

/** A user can read this much before confirming it. */
const MAX_AGENT_COUNT = 32;
const MAX_ARGUMENT_COUNT = 64;
const MAX_ARGUMENT_LENGTH = 1024;

/** An invisible character could make the preview differ from what runs. */
const Argument = z
  .string()
  .max(MAX_ARGUMENT_LENGTH)
  .regex(/^[^\p{C}\p{Zl}\p{Zp}]*$/u, 'has a control character or an invisible one');

const SourceAgent = z.object({
  id: z.string().regex(/^[a-z][a-z\d_-]{0,63}$/, 'is not the id of an agent'),
  adapter: Argument,
  command: Argument.trim().min(1).optional(),
  args: z.array(Argument).max(MAX_ARGUMENT_COUNT).optional(),
});
type SourceAgent = z.infer<typeof SourceAgent>;

const SourceConfig = z.object({
  version: z.literal(1, 'is not 1, the version of coordinate-agents 3.0'),
  agents: z.array(SourceAgent).max(MAX_AGENT_COUNT),
});

export const getSourceConfigPath = (root: string): string => join(root, '.agent-bus', 'config.json');

function getAdapter({ id, adapter }: SourceAgent): AdapterName {
  if (adapter === 'codex-cli') return 'codex';
  if (adapter === 'antigravity-cli') return 'antigravity';
  if (adapter === 'generic-cli') return builtInAgents.find((name) => name === id) ?? 'generic';
  throw new UnusableFileError(`Tandem has no equivalent of the adapter "${adapter}".`);
}

function applyCommand(settings: Settings, { name, adapter, command, args }: Omit<AgentCommand, 'replaces'>): Settings {
  const key = Object.keys(settings.agents).find((candidate) => isSameName(candidate, name)) ?? name;
  const entry = { ...settings.agents[key], adapter, command, args };
  return { ...settings, agents: { ...settings.agents, [key]: entry } };
}

/** Undefined if `source` would change nothing. What it leaves out keeps its value from `settings`. */
function convertAgent(settings: Settings, root: string, source: SourceAgent): AgentCommand | undefined {
  const { id: name } = source;
  if (source.command === undefined && source.args === undefined) return undefined;
  const placeholder = /\{(prompt|root|agent|role|lang)\}/.exec(source.args?.join(' ') ?? '')?.[0];
  if (placeholder)
    throw new UnusableFileError(`Its args hold ${placeholder}, and Tandem starts an agent interactively.`);

  const isKnown = listAgentNames(settings).some((candidate) => isSameName(candidate, name));
  const current = isKnown ? resolveAgent(settings, name) : undefined;
  const adapter = getAdapter(source);
  const rawCommand = source.command ?? current?.command ?? name;
  // The settings apply to every Project, so a relative path would name another program in each.
  const command =
    source.command && basename(rawCommand) !== rawCommand ? resolveUserPath(rawCommand, root) : rawCommand;
  const converted = { name, adapter, command, args: source.args ?? current?.args ?? [] };

  const agent = resolveAgent(applyCommand(settings, converted), name);
  const rejection = agent.adapter.findRejectedOption?.(agent.args);
  if (rejection) throw new UnusableFileError(`Its args hold "${rejection.option}": ${rejection.because}.`);

  const replaces = current ? { command: current.command, args: current.args } : null;
  return isDeepStrictEqual(replaces, { command: agent.command, args: agent.args })
    ? undefined
    : { ...converted, replaces };
}

/** Changes nothing. `onSkip` gets the reason for the file, or for each agent, that can't be imported. */
export async function previewAgentCommands(
  settings: Settings,
  root: string,
  onSkip: (reason: string) => void = () => {},
): Promise<AgentCommandPreview | null> {
  const file = getSourceConfigPath(root);
  if (!existsSync(file)) return null;
  const createSkipHandler = (prefix: string) => (error: unknown) => {
    if (!(error instanceof UnusableFileError)) throw error;
    onSkip(prefix + error.message);
    return undefined;
  };

  const agents: AgentCommand[] = [];
  for (const source of (await readJson(file, SourceConfig).catch(createSkipHandler('')))?.agents ?? []) {
    const agent = await Promise.try(convertAgent, settings, root, source).catch(
      createSkipHandler(`Agent "${source.id}": `),
    );
    if (agent) agents.push(agent);
  }
  return agents.length > 0 ? { agents, token: hash('sha256', JSON.stringify(agents)).slice(0, 32) } : null;
}

/** Saves the commands of the preview that had `token`. */
export async function importAgentCommands(dataDirectory: string, settings: Settings, root: string, token: string) {
  const preview = await previewAgentCommands(settings, root);
  if (preview?.token !== token) {
    const cause = `The commands in ${getSourceConfigPath(root)} are not those that were confirmed, or are imported already.`;
    throw new AppError('INVALID_INPUT', `${cause} Run the import again to see them.`);
  }
  saveSettings(dataDirectory, preview.agents.reduce(applyCommand, settings));
  return preview.agents;
}
