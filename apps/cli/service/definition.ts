/** What a service manager runs, and the operations that each one provides. */
import { execFile, type ExecFileException } from 'node:child_process';
import { promisify } from 'node:util';
import { AppError } from '#protocol/errors';

/** Above systemd's own 90 s timeout for stopping a unit. */
const COMMAND_TIMEOUT_MS = 120_000;

export interface ServiceDefinition {
  /** The absolute path of the executable, then its arguments. */
  command: string[];
  environment: Record<string, string>;
}

export interface ServiceBackend {
  name: 'systemd' | 'launchd';
  filePath: string;
  /** The command that shows the service's output. */
  logCommand: string;
  formatFile(definition: ServiceDefinition): string;
  /** Enables the file at `filePath`, and starts or restarts the service. */
  activate(): Promise<void>;
  /** Stops and disables the service, before its file is removed. */
  deactivate(): Promise<void>;
  /** Undefined unless the service is running. */
  findPid(): Promise<number | undefined>;
}

/** Returns the command's stdout. Throws SERVICE_FAILED with its stderr. */
export async function runServiceCommand(command: string, ...args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(command, args, { timeout: COMMAND_TIMEOUT_MS })).stdout;
  } catch (error) {
    const { code, signal, stderr } = error as ExecFileException;
    const cause = code === 'ENOENT' ? `${command} is not on PATH` : stderr?.toString().trim() || (code ?? signal);
    throw new AppError('SERVICE_FAILED', `\`${[command, ...args].join(' ')}\` failed (${cause}).`);
  }
}
