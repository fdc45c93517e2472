import { randomUUID } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { CALL_WAIT_TIMEOUT_MS } from '#machines/vocabulary';
import { TOOLS_MARKER_VARIABLE } from '#protocol/agent-call';
import type { LaunchCommand, LaunchRequest } from '../adapter.ts';
import { getOptionValue, hasOption } from '../options.ts';
import { getToolsMarkerPath, writeHookPlugin } from './hooks.ts';
import { getClaudeHome } from './transcript-files.ts';

/** A call can wait for a whole round. */
const TOOL_TIMEOUT_MS = 2 * CALL_WAIT_TIMEOUT_MS;

/** Without colours, a suggested prompt is rendered exactly like a draft. */
const isColorDisabled = ({ NO_COLOR, FORCE_COLOR }: Record<string, string>): boolean =>
  Boolean(NO_COLOR) || FORCE_COLOR === '0' || FORCE_COLOR === 'false';

/** The id is stored, because a restarted server prepares a launch again although its process may be running. */
async function assignConversationId(sessionDirectory: string): Promise<string> {
  const path = join(sessionDirectory, 'conversation-id');
  const storedId = await readFile(path, 'utf8').catch(() => '');
  if (storedId) return storedId;
  const id = randomUUID();
  await writeFile(path, id);
  return id;
}

/** What a planner's launch has in addition to an executor's. */
async function getPlannerAdditions({ args, env, cwd, resume, firstPrompt, sessionDirectory }: LaunchRequest) {
  const conversation = resume ?? (await assignConversationId(sessionDirectory));
  // By default a resumed Conversation reuses its first system prompt, which lacks the role if it began outside Tandem.
  const snapshotArgs = hasOption(args, '--system-prompt-snapshot') ? [] : ['--system-prompt-snapshot', 'off'];
  return {
    args: [
      ...(resume ? [...snapshotArgs, '--resume', resume] : ['--session-id', conversation]),
      ...(firstPrompt ? ['--', firstPrompt] : []),
    ],
    // By default a call becomes a background task after 120 s, which costs two more model requests.
    env: { CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS: env.CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS ?? String(TOOL_TIMEOUT_MS) },
    // `timeout` takes precedence over MCP_TOOL_TIMEOUT and over the idle timeout.
    server: { timeout: TOOL_TIMEOUT_MS },
    signalConfig: { home: getClaudeHome(env, cwd), conversation },
  };
}

export async function createLaunchCommand(request: LaunchRequest): Promise<LaunchCommand> {
  const { args, env, role, helper, sessionDirectory, rootDirectory, isPlanner = false } = request;
  const pluginDirectory = await writeHookPlugin(sessionDirectory, helper.command, isPlanner);
  const planner = isPlanner ? await getPlannerAdditions(request) : undefined;
  // The MCP server inherits the credentials from Claude Code's environment, so these arguments hold no secret.
  const tandem = {
    command: helper.command,
    args: [...helper.args, 'mcp'],
    env: { [TOOLS_MARKER_VARIABLE]: getToolsMarkerPath(sessionDirectory) },
    alwaysLoad: true,
    ...planner?.server,
  };
  const options = {
    ...(rootDirectory && { '--add-dir': rootDirectory }),
    // Claude Code merges these three options with the user's, and a deny rule takes precedence.
    '--mcp-config': JSON.stringify({ mcpServers: { tandem } }),
    '--allowedTools': 'mcp__tandem',
    '--plugin-dir': pluginDirectory,
    // Claude Code uses only the last occurrence of this option, so the user's value is included.
    '--append-system-prompt': [getOptionValue(args, '--append-system-prompt'), role].filter(Boolean).join('\n\n'),
  };
  const addedEnv = { ...planner?.env, ...(isColorDisabled(env) && { CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: 'false' }) };
  return {
    args: [...args, ...Object.entries(options).flat(), ...(planner?.args ?? [])],
    ...(Object.keys(addedEnv).length > 0 && { env: addedEnv }),
    signalConfig: planner?.signalConfig,
  };
}
