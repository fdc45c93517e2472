import { writeFile } from 'node:fs/promises';
import { McpServer, type JSONRPCMessage } from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { getRoleRules } from '#shared/prompts/prompts';
import { TOOLS_MARKER_VARIABLE } from '#protocol/agent-call';
import { AppError } from '#protocol/errors';
import { listTools } from '#protocol/tools';
import { version } from '#protocol/version';
import { callTool } from './call.ts';
// Imported statically: this process can outlive its installation's files.
import { saveReport } from './spool.ts';

const createTextResult = (text: string) => ({ content: [{ type: 'text' as const, text }] });

function createServer(): McpServer {
  const slot = process.env.TANDEM_SLOT;
  const language = process.env.TANDEM_LANGUAGE === 'zh-CN' ? 'zh-CN' : 'en';
  const instructions = slot === 'planner' || slot === 'executor' ? getRoleRules(language, slot, 'mcp') : undefined;
  const server = new McpServer({ name: 'tandem', version }, { instructions });

  for (const [name, { description, input }] of listTools(slot)) {
    // The library only describes the arguments. The server checks them, so that an error has its code and next step.
    const inputSchema = { '~standard': { ...input['~standard'], validate: (value: unknown) => ({ value }) } };

    server.registerTool(name, { description, inputSchema }, async (values, context) => {
      const [thread, toolUseId] = ['threadId', 'claudecode/toolUseId'].map((key) => {
        const value = context.mcpReq._meta?.[key];
        return typeof value === 'string' ? value : undefined;
      });
      // A call that does not wait runs to its end, so that a cancellation cannot lose a report.
      const signal = 'wait' in input.shape ? context.mcpReq.signal : undefined;
      try {
        const call = { tool: name, input: values, thread, toolUseId };
        // The executor's reports and questions are spooled instead.
        return createTextResult((await callTool(call, saveReport, { signal, awaitsRestart: slot === 'planner' })).text);
      } catch (error) {
        if (error instanceof AppError) return { ...createTextResult(error.forAgent), isError: true };
        throw error;
      }
    });
  }
  return server;
}

/** Creates the file that `TOOLS_MARKER_VARIABLE` names after it has sent the list of tools. */
class MarkerTransport extends StdioServerTransport {
  override async send(message: JSONRPCMessage): Promise<void> {
    await super.send(message);
    const markerPath = process.env[TOOLS_MARKER_VARIABLE];
    // Without the file, the hook that waits for it times out.
    if (markerPath && 'result' in message && 'tools' in message.result) await writeFile(markerPath, '').catch(() => {});
  }
}

export function serveMcp(): void {
  serveStdio(createServer, { transport: new MarkerTransport() });
}
