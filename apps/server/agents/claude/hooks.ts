/** The hooks that Tandem adds for one launch. They write to the Session's directory, which works while no server runs. */
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';

/** How long the first prompt waits for the MCP server. */
const TOOLS_TIMEOUT_MS = 20_000;

/** Claude Code registers the tools some time after it has received their list. */
const TOOLS_LAG_MS = 300;

export const getHookLogPath = (sessionDirectory: string) => join(sessionDirectory, 'session-starts.jsonl');

/** The helper creates this file once it has listed its tools. */
export const getToolsMarkerPath = (sessionDirectory: string) => join(sessionDirectory, 'tools-listed');

const getCallsDirectory = (sessionDirectory: string) => join(sessionDirectory, 'calls');

// Each script reads the hook's input from stdin. Its output would reach the model, so it has none.

const LOG_TRANSCRIPT_SCRIPT = `
const { source = 'prompt', transcript_path } = JSON.parse(fs.readFileSync(0));
fs.appendFileSync(process.argv[1], JSON.stringify({ source, transcript_path }) + '\\n');`;

/** Claude Code sends a prompt without the tools of a server that is still starting, but it waits for this hook. */
const AWAIT_TOOLS_SCRIPT = `
const timer = setInterval(() => {
  if (performance.now() > ${TOOLS_TIMEOUT_MS}) fs.writeFileSync(process.argv[2], '', { flag: 'a' });
  const stats = fs.statSync(process.argv[2], { throwIfNoEntry: false });
  if (stats && Math.abs(Date.now() - stats.mtimeMs) > ${TOOLS_LAG_MS}) clearInterval(timer);
}, 10);`;

const RECORD_CALLER_SCRIPT = `
const { tool_use_id, session_id, agent_id } = JSON.parse(fs.readFileSync(0));
fs.writeFileSync(path.join(process.argv[1], encodeURIComponent(tool_use_id) + '.json'), JSON.stringify({ session_id, agent_id }));`;

/**
 * Writes a plugin that has only the hooks, and returns its directory. A plugin's hooks run beside the user's, whereas a
 * second `--settings` would replace the user's.
 */
export async function writeHookPlugin(sessionDirectory: string, nodePath: string, isPlanner: boolean): Promise<string> {
  const createHook = (script: string, args: string[], matcher?: string) => [
    { matcher, hooks: [{ type: 'command', command: nodePath, args: ['-e', script, ...args] }] },
  ];
  const [logPath, callsDirectory] = [getHookLogPath(sessionDirectory), getCallsDirectory(sessionDirectory)];
  const hooks = {
    SessionStart: createHook(LOG_TRANSCRIPT_SCRIPT + AWAIT_TOOLS_SCRIPT, [
      logPath,
      getToolsMarkerPath(sessionDirectory),
    ]),
    ...(isPlanner && {
      // `/cd` moves the transcript without a `SessionStart`.
      UserPromptSubmit: createHook(LOG_TRANSCRIPT_SCRIPT, [logPath]),
      PreToolUse: createHook(RECORD_CALLER_SCRIPT, [callsDirectory], 'mcp__tandem__.*'),
    }),
  };

  const pluginDirectory = join(sessionDirectory, 'tandem-signals');
  await mkdir(join(pluginDirectory, 'hooks'), { recursive: true });
  if (isPlanner) await mkdir(callsDirectory, { recursive: true });
  await writeFile(join(pluginDirectory, 'hooks', 'hooks.json'), JSON.stringify({ hooks }));
  return pluginDirectory;
}

const Caller = z.object({ session_id: z.string(), agent_id: z.string().optional() });

/** Returns and deletes what the `PreToolUse` hook recorded for `toolUseId`. Undefined if the hook did not run. */
export async function takeCaller(
  sessionDirectory: string,
  toolUseId: string,
): Promise<z.infer<typeof Caller> | undefined> {
  const path = join(getCallsDirectory(sessionDirectory), `${encodeURIComponent(toolUseId)}.json`);
  try {
    const caller = Caller.parse(JSON.parse(await readFile(path, 'utf8')));
    await rm(path, { force: true });
    return caller;
  } catch {
    return undefined;
  }
}
