/** Brings up this build's server on another machine, through the installer. */
import type { Readable } from 'node:stream';
import * as z from 'zod';
import { AppError } from '#protocol/errors';
import { MESSAGE_PREFIX, type InstallerMessage, type InstallRequest } from '#protocol/installer';
import type { Machine } from '#protocol/machine';
import { minimumNodeVersion } from '#protocol/version';
import { createBootstrapScript } from './bootstrap-script.ts';
import type { Bundle } from './bundle.ts';
import { getLastLines } from './ssh-errors.ts';
import { collectStderr, type SshConnection } from './ssh.ts';
import { createInvalidReplyError, parseJson } from './validation.ts';

/** Almost all of it is what a shell's startup files print. */
const MAX_OUTPUT_LENGTH = 2 * 1024 * 1024;

const Message = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('missing'),
    program: z.enum(['node', 'git']),
    version: z.string().regex(/^[\d.]{0,32}$/),
  }),
  z.object({ type: z.literal('probed'), hasBuild: z.boolean(), tokenDigest: z.hash('sha256').nullable() }),
  z.object({ type: z.literal('installed') }),
  z.object({
    type: z.literal('started'),
    // `ssh -L` interprets the excluded characters.
    socketPath: z.string().regex(/^\/[^\p{Cc}$%\\\]]{1,107}$/u, 'is too long, or has one of $ % \\ ]'),
    token: z.string().regex(/^[\w-]{1,200}$/),
  }),
  z.object({ type: z.literal('failed'), cause: z.string() }),
]) satisfies z.ZodType<InstallerMessage>;

async function* readMessages(machine: string, stdout: Readable): AsyncGenerator<InstallerMessage, undefined> {
  let [partialLine, outputLength] = ['', 0];
  for await (const text of stdout.setEncoding('utf8') as AsyncIterable<string>) {
    outputLength += text.length;
    if (outputLength > MAX_OUTPUT_LENGTH)
      throw createInvalidReplyError(machine, `its shell printed more than ${MAX_OUTPUT_LENGTH} characters`);
    const lines = (partialLine + text).split('\n');
    partialLine = lines.pop() ?? '';
    for (const line of lines)
      if (line.startsWith(MESSAGE_PREFIX)) yield parseJson(machine, Message, line.slice(MESSAGE_PREFIX.length));
  }
}

function describeMissing(machine: string, { program, version }: InstallerMessage & { type: 'missing' }): string {
  if (program === 'git')
    return `The login shell on ${machine} finds no Git. Install it there, with \`apt install git\` for example.`;
  const found = version ? `Node.js ${version}` : 'no Node.js';
  return `The login shell on ${machine} finds ${found}. Install Node.js ${minimumNodeVersion} or later there (https://nodejs.org/en/download), and put it on that shell's PATH.`;
}

export interface BootstrapOptions {
  machine: string;
  bundle: Bundle;
  replace: boolean;
  /** Throws to refuse the data directory that has this token, before anything in it changes. */
  checkTokenDigest: (tokenDigest: string) => void;
  onStep: (step: Machine['step']) => void;
}

/** The installer's session stays open, and keeps `ssh` connected. `onClose` is called when it ends. */
export async function startRemoteServer(ssh: SshConnection, options: BootstrapOptions, onClose: () => void) {
  const { machine, bundle, replace, checkTokenDigest, onStep } = options;
  const shell = ssh.spawnShell();
  const getStderr = collectStderr(shell);
  const closed = new Promise((resolve) => shell.once('close', resolve));
  const messages = readMessages(machine, shell.stdout);

  async function expectMessage<Type extends InstallerMessage['type']>(type: Type) {
    const { value: message } = await messages.next();
    if (message?.type === type) return message as Extract<InstallerMessage, { type: Type }>;
    if (message?.type === 'missing') throw new AppError('MACHINE_NOT_READY', describeMissing(machine, message));
    if (message?.type === 'failed')
      throw new AppError('MACHINE_NOT_READY', `Tandem did not start on ${machine}: ${getLastLines(message.cause)}`);
    if (message) throw createInvalidReplyError(machine, `"${message.type}" came in place of "${type}"`);
    await closed;
    const cause = getLastLines(getStderr()) || 'It printed no cause.';
    throw new AppError('MACHINE_UNREACHABLE', `The shell on ${machine} ended before Tandem started. ${cause}`);
  }

  onStep('probing');
  shell.stdin.write(createBootstrapScript(bundle));
  const { hasBuild, tokenDigest } = await expectMessage('probed');
  if (tokenDigest) checkTokenDigest(tokenDigest);

  if (!hasBuild) onStep('copying');
  const request: InstallRequest = { replace, archive: hasBuild ? undefined : await bundle.getArchive() };
  shell.stdin.write(`${JSON.stringify(request)}\n`);
  await expectMessage('installed');

  onStep('starting');
  const address = await expectMessage('started');
  shell.once('exit', onClose);
  return address;
}
