export interface SandboxRequest {
  /** The planner's command, as the path at which it was found. */
  command: string;
  /** The planner's arguments from the settings. */
  args: string[];
  /** Where the provider may write files that it needs. */
  dataDirectory: string;
}

/** Confines a Project's check: it can write only in its working directory and in /tmp, and has no network. */
export interface SandboxProvider {
  /** Returns the start of a command line that runs the remaining arguments inside the sandbox. */
  prepareCommand(request: SandboxRequest): string[] | Promise<string[]>;
  /** Returns why the sandbox can't start with `env`. For a sandbox that needs other programs than the planner. */
  findProblem?(env: Record<string, string>): Promise<string | undefined>;
}
