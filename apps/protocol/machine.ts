/** Other machines, each with a server of its own, which this server reaches through `ssh`. */
import * as z from 'zod';
import { Diagnosis } from './doctor.ts';
import { Path, Time } from './fields.ts';
import { ErrorCodeName } from './task.ts';

const MachineName = z
  .string()
  .trim()
  .toLowerCase()
  .regex(
    /^[a-z\d][\w.-]{0,62}$/,
    'must be 1 to 63 letters, digits, dots, hyphens or underscores, from a letter or digit',
  );

/** `ssh` can substitute a destination into the user's `ProxyCommand`, which a shell runs, so no metacharacter passes. */
const Destination = z
  .string()
  .trim()
  .max(255, 'is longer than 255 characters')
  .regex(
    /^(ssh:\/\/)?(\w[\w.+@-]*@)?(\w[\w.:+-]*|:[\da-f:]+|\[[\da-f:]+\](:\d+)?)$/i,
    'is not a host, USER@HOST or ssh://USER@HOST:PORT',
  );

export const MachineConfig = z.object({
  name: MachineName,
  destination: Destination.describe('As `ssh` takes it.'),
  sshConfig: Path.nullable().default(null).describe('A file for `ssh -F`, on the machine of this server.'),
});
export type MachineConfig = z.infer<typeof MachineConfig>;

export const Machine = MachineConfig.extend({
  status: z.enum(['connected', 'unreachable']),
  lastContactAt: Time.nullable().describe('Null until the first connection, while the machine is being added.'),
  step: z
    .enum(['connecting', 'probing', 'copying', 'starting', 'checking'])
    .nullable()
    .describe('The progress of the current connection attempt.'),
  error: z
    .object({ code: ErrorCodeName, message: z.string(), detail: z.string().optional() })
    .nullable()
    .describe('Why it is unreachable.'),
});
export type Machine = z.infer<typeof Machine>;

export const machineOperations = {
  machineList: { summary: 'The other machines', output: z.object({ machines: z.array(Machine) }) },
  machineAdd: {
    summary: 'Install and start this build on a machine, and connect to it. The `machines` push reports the progress.',
    input: MachineConfig,
    output: Machine.extend({ diagnosis: Diagnosis.describe('Names the agents that it lacks.') }),
  },
  machineReconnect: { summary: 'Connect to an unreachable machine now, without the backoff delay', output: Machine },
  machineRemove: {
    summary: 'Disconnect from a machine and forget it. Its server and its Tasks keep running.',
    output: z.object({ name: z.string(), openTaskCount: z.number() }),
  },
};
