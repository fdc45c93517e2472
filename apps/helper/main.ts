#!/usr/bin/env node
/** `workspace-message`: the agents' tools, as an MCP server or one at a time from a shell. */
import { runShellCommand } from './shell.ts';

const [command, ...rest] = process.argv.slice(2);

// The MCP library takes longer to load than a whole shell call takes.
if (command === 'mcp') (await import('./mcp.ts')).serveMcp();
else process.exitCode = await runShellCommand(command, rest);
