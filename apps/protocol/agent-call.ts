/** How `workspace-message` reaches the server. This file loads no schema, because the shell helper must start fast. */
import { join } from 'node:path';
import type { ErrorBody } from './errors.ts';

/** The variables that contain a Session's credentials. */
export const credentialVariables = {
  task: 'TANDEM_TASK',
  slot: 'TANDEM_SLOT',
  session: 'TANDEM_SESSION',
  generation: 'TANDEM_GENERATION',
  secret: 'TANDEM_SECRET',
} as const;

/** All that the helper needs from an agent that passes on only the variables that it is told to. */
export const helperVariables = [...Object.values(credentialVariables), 'TANDEM_HOME', 'TANDEM_LANGUAGE'];

/** Names a file that the MCP server creates once it has listed its tools, for a CLI that does not wait for that. */
export const TOOLS_MARKER_VARIABLE = 'TANDEM_TOOLS_MARKER';

/** `text` is for the model, and `data` for `--json`. */
export interface ToolResult {
  text: string;
  data: object;
}

/**
 * A call and its answer are one line of JSON each. A call that waits gets two answers: the first applies unless a second
 * arrives. An answer with a `receipt` applies only if the helper is the first to create that path.
 */
export type AgentResponse = (ToolResult & { receipt?: string }) | { error: Omit<ErrorBody['error'], 'message'> };

/** The directory of reports queued while no server runs, one file each. File names sort by time. */
export const getSpoolDirectory = (dataDirectory: string): string => join(dataDirectory, 'reports');
