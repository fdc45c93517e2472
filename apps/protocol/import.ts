import * as z from 'zod';
import { Path } from './fields.ts';
import { adapterNames } from './settings.ts';
import { Task } from './task.ts';

const CommandLine = z.object({ command: z.string(), args: z.array(z.string()) });

const AgentCommand = CommandLine.extend({
  name: z.string(),
  adapter: z.enum(adapterNames),
  replaces: CommandLine.nullable().describe("The agent's present command. Null for a new agent."),
});
export type AgentCommand = z.infer<typeof AgentCommand>;

const AgentCommandPreview = z.object({ agents: z.array(AgentCommand), token: z.string() });
export type AgentCommandPreview = z.infer<typeof AgentCommandPreview>;

export const importOperations = {
  importRun: {
    summary: "Bring in a repository's Default Tasks from coordinate-agents 3.0, and preview its agent commands",
    input: z.object({ path: Path }),
    output: z.object({
      imported: z.array(z.object({ file: z.string(), task: Task, note: z.string().nullable() })),
      skipped: z.array(z.object({ file: z.string(), reason: z.string() })),
      agentCommands: AgentCommandPreview.nullable().describe('Not saved until `importAgents` gets the token.'),
    }),
  },
  importAgents: {
    summary: 'Save the agent commands that an import previewed to config.json, for every Project',
    input: z.object({ path: Path, token: z.string().max(200) }),
    output: z.object({ agents: z.array(AgentCommand) }),
  },
};
