import { join } from 'node:path';
import { DEMO_EXECUTOR, DEMO_PLANNER } from '#protocol/demo';
import type { AgentSettings } from '#protocol/settings';
import { getBuiltFilePath } from '../installation.ts';

export const getDemoDirectory = (dataDirectory: string): string => join(dataDirectory, 'demo');
export const getScriptPath = (dataDirectory: string): string => join(getDemoDirectory(dataDirectory), 'script.json');

/** The demo's agents. They are not in `config.json`, are never listed, and use their own `CODEX_HOME`. */
export function getDemoAgents(dataDirectory: string): Record<string, AgentSettings> {
  const createScriptedAgent = (name: string) => ({
    command: process.execPath,
    args: [getBuiltFilePath(`scripted-${name}.js`)],
    env: {
      SCRIPTED_AGENT_SCRIPT: getScriptPath(dataDirectory),
      CODEX_HOME: join(getDemoDirectory(dataDirectory), 'codex'),
    },
  });
  return {
    [DEMO_PLANNER]: { adapter: 'codex', label: 'Scripted Codex', ...createScriptedAgent('codex') },
    [DEMO_EXECUTOR]: {
      adapter: 'antigravity',
      label: 'Scripted executor',
      enterDelay: 400,
      ...createScriptedAgent('agy'),
    },
  };
}
