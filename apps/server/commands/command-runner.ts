/** Tracks the running check and setup commands. */
import type { CommandRun } from '#protocol/review';
import { getErrorCause } from '../errors/cause.ts';
import { runCommand, type Command, type CommandResult } from './run-command.ts';

interface CommandRequest extends Pick<CommandRun, 'command' | 'sandboxed'> {
  task: string;
  /** A round's id, or `setup`. */
  name: string;
  /** If this throws, the command is recorded as not run, with the cause. */
  getExecutionContext(): Promise<Omit<Command, 'command' | 'signal'>>;
  saveRun(run: CommandRun): void;
}

interface RunningCommand extends Pick<CommandRequest, 'task' | 'name'> {
  abortController: AbortController;
  result: Promise<CommandResult>;
}

export class CommandRunner {
  readonly #running = new Set<RunningCommand>();

  async run(request: CommandRequest): Promise<CommandResult> {
    const { task, name, command, sandboxed } = request;
    const runFields = { command, sandboxed, startedAt: Date.now() };
    request.saveRun({ ...runFields, outcome: 'running', exitCode: null, endedAt: null, output: '' });

    const abortController = new AbortController();
    const startCommand = async () =>
      runCommand({ ...(await request.getExecutionContext()), command, signal: abortController.signal });
    const result = startCommand().catch((error: unknown): CommandResult => ({
      outcome: 'notRun',
      exitCode: null,
      output: getErrorCause(error),
    }));
    const running = { task, name, abortController, result };
    this.#running.add(running);

    const finalResult = await result;
    this.#running.delete(running);
    request.saveRun({ ...runFields, ...finalResult, endedAt: Date.now() });
    return finalResult;
  }

  /** Returns `run`, with the outcome `notRun` if it is stored as running but ended with a previous server process. */
  reconcileRun(task: string, name: string, run: CommandRun | null): CommandRun | null {
    if (run?.outcome !== 'running' || this.#listRunning(task, name).length > 0) return run;
    return { ...run, outcome: 'notRun', output: 'The server stopped before it ended.' };
  }

  /** Stops the command `name`, or all of the Task's commands if `name` is omitted. */
  async stop(task: string, name?: string): Promise<void> {
    for (const { abortController } of this.#listRunning(task, name)) abortController.abort();
    await this.waitForExit(task, name);
  }

  async waitForExit(task: string, name?: string): Promise<void> {
    await Promise.all(this.#listRunning(task, name).map(({ result }) => result));
  }

  #listRunning(task: string, name?: string): RunningCommand[] {
    return [...this.#running].filter((run) => run.task === task && run.name === (name ?? run.name));
  }
}
