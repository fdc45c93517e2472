/** Codex's connections to Tandem other than its terminal: the OTLP log exporter and the MCP client. */
import { request } from 'node:http';
import { getConfigOverride } from './codex-arguments.ts';
import { behaviour } from './launch.ts';
import type { ToolResult } from './script.ts';

/** Resolves when the request ends. Like Codex, it ignores connection errors. */
export function exportLog(name: 'conversation_starts' | 'user_prompt', thread: string): Promise<void> {
  const [endpoint] = getConfigOverride('otel.exporter.otlp-http.endpoint');
  if (!endpoint || behaviour.noLogs) return Promise.resolve();

  const attributes = Object.entries({ 'event.name': `codex.${name}`, 'conversation.id': thread }).map(
    ([key, stringValue]) => ({ key, value: { stringValue } }),
  );
  return new Promise((resolve) => {
    request(endpoint, { method: 'POST', headers: { 'content-type': 'application/json' }, agent: false })
      .on('response', (response) => response.resume())
      .on('error', () => {})
      .on('close', resolve)
      .end(JSON.stringify({ resourceLogs: [{ scopeLogs: [{ logRecords: [{ body: null, attributes }] }] }] }));
  });
}

/** Loaded at the first call, since most tests make none and the SDK takes longer to load than all the rest. */
async function connectMcpClient() {
  const [{ Client }, { StdioClientTransport }] = await Promise.all([
    import('@modelcontextprotocol/client'),
    import('@modelcontextprotocol/client/stdio'),
  ]);
  const [command] = getConfigOverride('mcp_servers.tandem.command');
  if (!command) throw new Error('No MCP server named tandem is configured.');

  // Like Codex, the transport passes on a few basic variables and otherwise only these.
  const variables = getConfigOverride('mcp_servers.tandem.env_vars').flatMap((name) => {
    const value = process.env[name];
    return value === undefined ? [] : [[name, value] as const];
  });
  const args = getConfigOverride('mcp_servers.tandem.args');

  const client = new Client({ name: 'scripted-codex', version: '1' });
  await client.connect(
    new StdioClientTransport({ command, args, env: Object.fromEntries(variables), stderr: 'ignore' }),
  );
  return client;
}

/** A call can wait for a whole round. */
const CALL_TIMEOUT_MS = 24 * 3_600_000;

let connection: ReturnType<typeof connectMcpClient> | undefined;

export async function callMcpTool(
  name: string,
  input: Record<string, unknown>,
  thread: { id: string; source: string },
): Promise<ToolResult> {
  const client = await (connection ??= connectMcpClient());
  const _meta = {
    threadId: thread.id,
    'x-codex-turn-metadata': { thread_id: thread.id, thread_source: thread.source },
  };
  try {
    const { content, isError } = await client.callTool({ name, arguments: input, _meta }, { timeout: CALL_TIMEOUT_MS });
    return {
      refused: isError === true,
      text: content.map((part) => (part.type === 'text' ? part.text : '')).join('\n'),
    };
  } catch (error) {
    return { refused: true, text: String(error) };
  }
}
