import { stringify } from 'smol-toml';
import { CALL_WAIT_TIMEOUT_MS } from '#machines/vocabulary';
import type { Adapter, LaunchRequest } from '../adapter.ts';
import { createOptionSetter } from '../options.ts';
import { codexConversation } from './conversation.ts';
import { FirstLaunchGate } from './first-launch-gate.ts';
import { mayHaveOwnLogExporter } from './log-exporter.ts';
import { findRejectedOption, isSandboxed } from './options.ts';
import { mayProxyLoopback } from './proxy.ts';
import { getCodexHome } from './rollouts.ts';
import { codexSandbox } from './sandbox.ts';
import { codexRules, consumesEscape, readQuestion, showsQueuedPrompt } from './screens.ts';
import { CodexSignalSource } from './signals.ts';
import { readWrapper } from './wrapper.ts';
import { getWritableRootsSetting } from './writable-roots.ts';

/** Dotted keys of Codex's configuration, with their values. */
type Settings = Record<string, string | number | boolean | string[]>;

/** A shell helper can't reach Tandem from inside Codex's sandbox. MCP servers run outside it. */
const getToolSettings = ({ command, args, variables }: LaunchRequest['helper']): Settings => ({
  'mcp_servers.tandem.command': command,
  'mcp_servers.tandem.args': [...args, 'mcp'],
  'mcp_servers.tandem.env_vars': variables,
  // For an optional server, Codex waits only `mcp_optional_startup_grace_ms` before a request without its tools.
  'mcp_servers.tandem.required': true,
  'mcp_servers.tandem.default_tools_approval_mode': 'approve',
  // The default is 300 s, and a call can wait for a whole round.
  'mcp_servers.tandem.tool_timeout_sec': (2 * CALL_WAIT_TIMEOUT_MS) / 1000,
  // Otherwise most models have to search for the tools before they can call them.
  'mcp_servers.tandem.omit_tools_from': ['deferred', 'code_mode'],
});

const titleSettings: Settings = { 'tui.terminal_title': ['thread-id', 'run-state'] };

const getLogSettings = (endpoint: string): Settings => ({
  'otel.exporter.otlp-http.endpoint': endpoint,
  'otel.exporter.otlp-http.protocol': 'json',
  'otel.log_user_prompt': false,
  'otel.log_agent_responses': false,
  'otel.tool_result.max_bytes': 0,
});

/** Codex calls `-c` deprecated, but has no other way to add an MCP server for one launch. */
const toConfigOptions = (settings: Settings): string[] =>
  Object.entries(settings).flatMap(([key, value]) => [
    '-c',
    stringify({ value }).replace('value = ', `${key}=`).trim(),
  ]);

export const codex: Adapter = {
  label: 'Codex',
  command: 'codex',
  installCommand: 'npm install -g @openai/codex',
  childVariablePattern:
    /^CODEX_(THREAD_ID|SESSION_ID|SANDBOX|SANDBOX_NETWORK_DISABLED|CI|MANAGED_BY_\w+|MANAGED_PACKAGE_ROOT)$/,
  role: 'argument',
  // Codex needs some tens of milliseconds.
  roleTimeoutMs: 1000,
  tools: 'mcp',
  // With a model that it does not know, Codex removes the middle of a tool result of more than 12,000 bytes.
  toolPageBytes: 11_000,
  enterDelay: 0,
  rules: codexRules,
  readQuestion,
  consumesEscape,
  showsQueuedPrompt,
  isSandboxed,
  findRejectedOption,
  taskOptions: {
    model: createOptionSetter('--model', '-m'),
    effort: (args, effort) => [...args, ...toConfigOptions({ model_reasoning_effort: effort })],
    effortLevels: ['low', 'medium', 'high', 'xhigh'],
  },
  createLaunchGate: (screens) => new FirstLaunchGate(screens),
  signals: (context) => new CodexSignalSource(context),
  conversation: codexConversation,
  checkSandbox: codexSandbox,

  async launch(request) {
    const { command, args, helper, role, resume, logEndpoint, isRelocated } = request;
    const wrapper = await readWrapper(command);
    const mustOmitLogExporter = async () =>
      wrapper.maySetExporter ||
      wrapper.maySetProxy ||
      (await mayHaveOwnLogExporter(request)) ||
      mayProxyLoopback(request);
    const logs = logEndpoint && !(await mustOmitLogExporter()) && getLogSettings(logEndpoint);

    const options = [
      ...args,
      // The shared daemon would run commands with another Session's credentials. Codex rejects a duplicate flag.
      ...(args.includes('--no-daemon') || wrapper.passesNoDaemon ? [] : ['--no-daemon']),
      // Otherwise Codex asks whether to resume in the directory of its record, which is gone.
      ...(resume && isRelocated ? [`--cd=${request.cwd}`] : []),
      ...toConfigOptions(await getWritableRootsSetting(request)),
      ...toConfigOptions({ ...getToolSettings(helper), ...titleSettings, ...logs }),
    ];

    const signalConfig = { home: getCodexHome(request.env, request.cwd) };

    // All options precede `resume`, like a wrapper's: a `-c` after it makes Codex 0.163 drop the earlier ones.
    if (resume) return { args: [...options, 'resume', resume], signalConfig };
    return { args: role ? [...options, '--', role] : options, signalConfig };
  },
};
