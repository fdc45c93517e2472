/** The environment of a Git process: a minimal one in the background, and the Project's for the user's actions. */

export type GitConfig = Record<string, string>;

/** Git understands this path on every platform. Git for Windows exits with 128 on `os.devNull`, which is `\\.\nul`. */
export const GIT_NULL_DEVICE = '/dev/null';

export interface GitEnvironmentOptions {
  config?: GitConfig;
  /** Additional variables. */
  env?: Record<string, string>;
  /** Defaults to the `EnvironmentResolver`'s result for the directory, or to `process.env` outside every Project. */
  projectEnvironment?: NodeJS.ProcessEnv;
  /** The user requested this command. Git gets all of `projectEnvironment`, for its author, keys and filters. */
  isUserAction?: boolean;
  /** Runs the repository's hooks. Requires `isUserAction`. */
  runsHooks?: boolean;
}

/** An agent can write a repository's configuration, so whatever would make Git start a program is overridden. */
const disabledPrograms: GitConfig = {
  'core.hooksPath': GIT_NULL_DEVICE,
  'core.fsmonitor': 'false',
  'submodule.recurse': 'false',
  'maintenance.auto': 'false',
};

/** What Git needs to start and to find its configuration. Background Git gets no other variable. */
const backgroundVariables = [
  /^(PATH|HOME|XDG_CONFIG_HOME|TMPDIR|SUDO_UID|LD_LIBRARY_PATH|DEVELOPER_DIR)$/,
  /^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|EXEC_PATH)$/,
  /^(Path|PathExt|SystemRoot|UserProfile|HomeDrive|HomePath|ProgramData|Temp|Tmp)$/i,
];

/** What Git exports to a hook or an alias. They describe another repository or commit when `tandem` runs in one. */
const repositoryVariables = [
  /^GIT_(DIR|COMMON_DIR|WORK_TREE|IMPLICIT_WORK_TREE|INDEX_FILE|PREFIX|NAMESPACE|CONFIG|SHALLOW_FILE|GRAFT_FILE)$/,
  /^GIT_(OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|REFLOG_ACTION|AUTHOR_DATE|\w+_PATHSPECS)$/,
];

const isListed = (patterns: RegExp[], name: string) => patterns.some((pattern) => pattern.test(name));

export type EnvironmentResolver = (directory: string) => Promise<NodeJS.ProcessEnv | undefined>;
let resolveEnvironment: EnvironmentResolver | undefined;

/** The server sets it once, so that no caller of `runGit` can omit the Project's environment. */
export function setEnvironmentResolver(resolver: EnvironmentResolver): void {
  resolveEnvironment = resolver;
}

export async function createGitEnvironment(
  directory: string,
  options: GitEnvironmentOptions,
): Promise<NodeJS.ProcessEnv> {
  const { config, env, isUserAction, runsHooks } = options;
  const projectEnvironment = options.projectEnvironment ?? (await resolveEnvironment?.(directory)) ?? process.env;
  const inherited = Object.fromEntries(
    Object.entries(projectEnvironment).filter(([name]) =>
      isUserAction ? !isListed(repositoryVariables, name) : isListed(backgroundVariables, name),
    ),
  );
  const settings = Object.entries({ ...(!runsHooks && disabledPrograms), ...config });
  const firstIndex = Number(inherited.GIT_CONFIG_COUNT) || 0;
  return {
    ...inherited,
    GIT_TERMINAL_PROMPT: '0',
    // Unlike `-c`, this form takes any key, and a filter's name may hold a `=`.
    ...Object.fromEntries(
      settings.flatMap(([key, value], index) => [
        [`GIT_CONFIG_KEY_${firstIndex + index}`, key],
        [`GIT_CONFIG_VALUE_${firstIndex + index}`, value],
      ]),
    ),
    GIT_CONFIG_COUNT: String(firstIndex + settings.length),
    // A hook inherits every override. With GIT_LITERAL_PATHSPECS, its `git diff -- '*.js'` would match no file.
    ...(!runsHooks && { GIT_OPTIONAL_LOCKS: '0', GIT_LITERAL_PATHSPECS: '1', LANGUAGE: 'en' }),
    ...env,
  };
}
