/** The CLIs whose screens are recorded, and the setups that lead to each of their screens. */
import type { AdapterName } from '#protocol/settings';
import type { Colors } from '#shared/node/terminal-colors';
import type { Behaviour } from '../../apps/demo/agents/script.ts';
import { codexVersions, setUpCodex } from '../support/codex.ts';
import { getInstalledVersion, setUpClaude, setUpGemini, setUpOpencode } from '../support/executors.ts';
import { createScriptedAgents } from '../support/scripted.ts';
import * as scripts from './recording-scripts.ts';

export interface RecordingRun {
  /** Prepares the user's home directory, and returns the agent's entry for config.json. */
  setUp: (options: { home: string; cwd: string; model: string }) => object;
  script: scripts.RecordingScript;
  /** The terminal's colours, which are dark by default. */
  colors?: Colors;
}

export interface RecordingTarget {
  name: string;
  adapter: AdapterName;
  source: string;
  runs: RecordingRun[];
  /** Replaces the default terminal sizes. */
  sizes?: { columns: number; rows: number }[];
}

export const extendAgentEnv = ({ agent }, env: Record<string, string>) => ({ ...agent, env: { ...agent.env, ...env } });
export const describeRealCli = (name: string) =>
  `The real ${name} ${getInstalledVersion(name)}, against the model stub`;

const createScriptedAgySetup =
  (behaviour: Behaviour): RecordingRun['setUp'] =>
  ({ home: homeDirectory }) => {
    const scripted = createScriptedAgents(homeDirectory);
    scripted.setBehaviour('all', behaviour);
    return { ...scripted.agents.antigravity, adapter: 'antigravity' };
  };

export const recordingTargets: RecordingTarget[] = [
  ...codexVersions.map((version): RecordingTarget => ({
    name: `codex-${version}`,
    adapter: 'codex',
    source: `The real @openai/codex ${version}, against the model stub`,
    runs: [
      { setUp: (options) => setUpCodex({ ...options, version }).agent, script: scripts.recordCodex },
      {
        setUp: (options) => setUpCodex({ ...options, version, settings: { model_provider: 'openai' } }).agent,
        script: scripts.recordCodexLogin,
      },
    ],
  })),
  {
    name: 'claude',
    adapter: 'claude',
    source: describeRealCli('@anthropic-ai/claude-code'),
    runs: [
      { setUp: (options) => setUpClaude(options).agent, script: scripts.recordClaude },
      {
        setUp: (options) => ({
          ...extendAgentEnv(setUpClaude({ ...options, trusted: [options.cwd] }), {
            ANTHROPIC_AUTH_TOKEN: '',
            ANTHROPIC_API_KEY: 'stub',
          }),
          args: [],
        }),
        script: scripts.recordClaudeApiKey,
      },
    ],
  },
  {
    name: 'gemini',
    adapter: 'gemini',
    source: describeRealCli('@google/gemini-cli'),
    runs: [
      { setUp: (options) => setUpGemini(options).agent, script: scripts.recordGemini },
      {
        setUp: (options) => setUpGemini({ ...options, trusted: [options.cwd], settings: { security: {} } }).agent,
        script: scripts.recordGeminiLogin,
      },
      {
        setUp: (options) => extendAgentEnv(setUpGemini({ ...options, trusted: [options.cwd] }), { NO_COLOR: '1' }),
        script: scripts.recordGeminiWithoutColors,
      },
    ],
  },
  {
    name: 'opencode',
    adapter: 'opencode',
    source: describeRealCli('opencode-ai'),
    runs: [{ setUp: (options) => setUpOpencode(options).agent, script: scripts.recordOpencode }],
  },
  {
    name: 'scripted-agy',
    adapter: 'antigravity',
    source: 'The scripted stand-in in apps/demo/agents, not the real agy',
    runs: [
      {
        setUp: createScriptedAgySetup({ startup: scripts.agyDialogs.map(([name]) => name), holdTurns: true }),
        script: scripts.recordAgy,
      },
      { setUp: createScriptedAgySetup({ startup: ['loading'] }), script: scripts.recordAgySigningIn },
    ],
  },
];
