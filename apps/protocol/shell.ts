/** A Task's shells and its Project's run command. */
import * as z from 'zod';
import { LongText } from './fields.ts';

export const Shell = z.object({
  name: z.string().describe('`shell-N`, or `run` for the run command.'),
  sessionId: z.string().describe('Its terminal is at `/api/sessions/:id/terminal`.'),
  state: z.enum(['launching', 'running', 'stopping', 'ended', 'failed']),
  pid: z.number().nullable(),
  exit: z.object({ code: z.number().nullable(), signal: z.string().nullable() }).nullable(),
  failure: z.string().nullable().describe('Why it could not be started.'),
});
export type Shell = z.infer<typeof Shell>;

export const Run = Shell.extend({ url: z.string().nullable().describe("The Task's port, while the command runs.") });

export const createShellOperations = <Task extends z.ZodType>(task: Task) => ({
  shellOpen: { summary: "Open a shell in a Task's directory. It answers when the shell runs.", output: Shell },
  shellClose: { summary: 'End a shell and its descendants. It answers when they are gone.', output: task },
  shellScreen: { summary: 'The screen of a shell or of `run`, as text', output: z.object({ text: z.string() }) },
  shellKeys: { summary: 'Send raw input to a shell or to `run`', input: z.object({ text: LongText }), output: task },
  runStart: { summary: "Start the Project's run command in a Task's directory", output: task },
  runStop: { summary: 'End the run command and its descendants. It answers when they are gone.', output: task },
});
