import { quote } from 'shell-quote';
import { AppError } from '#protocol/errors';
import { toSingleLine } from '#protocol/fields';
import type { MachineConfig } from '#protocol/machine';

/** `ssh` names the cause in its last lines. A banner of the remote machine can precede them. */
const MAX_CAUSE_LENGTH = 400;

export const getLastLines = (output: string): string =>
  toSingleLine(output.trim().split('\n').slice(-2).join(' ')).slice(-MAX_CAUSE_LENGTH).toWellFormed();

/** Converts the standard error of an `ssh` that failed to connect. `MACHINE_LOGIN_FAILED` needs the user to act. */
export function toConnectionError({ name, destination, sshConfig }: MachineConfig, stderr: string): AppError {
  // A destination has no metacharacter but brackets.
  const target = destination.includes('[') ? `'${destination}'` : destination;
  const command = `\`ssh ${sshConfig ? `-F ${quote([sshConfig])} ` : ''}${target}\``;
  const createLoginError = (detail: string) => new AppError('MACHINE_LOGIN_FAILED', detail);

  if (/REMOTE HOST IDENTIFICATION HAS CHANGED|REVOKED HOST KEY/.test(stderr))
    return createLoginError(
      `The host key of ${name} has changed. Find out why first. ${command} shows the new fingerprint, and how to remove the old key.`,
    );
  if (stderr.includes('Host key verification failed'))
    return createLoginError(`The host key of ${name} is not known. Run ${command}, and check the fingerprint.`);
  if (/Permission denied \(|Too many authentication failures/.test(stderr))
    return createLoginError(
      `${name} accepted no key. Load one with \`ssh-add\`, or install one with \`ssh-copy-id\`, until ${command} logs in without a prompt.`,
    );
  const cause = getLastLines(stderr).replace(/\.$/, '') || 'it printed no cause';
  return new AppError('MACHINE_UNREACHABLE', `${command} failed: ${cause}.`);
}
