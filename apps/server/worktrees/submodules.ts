/** Initializes the submodules of a new worktree. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import type { WorktreeWarning } from '#protocol/worktree';
import { runCommand } from '../commands/run-command.ts';
import { redactUrls } from '../git/credentials.ts';
import { createGitEnvironment } from '../git/environment.ts';
import { splitNulFields } from '../git/run.ts';
import { openUserTree, type ProjectContext } from '../git/user-git.ts';

/** As for any other checkout. */
const SUBMODULE_TIMEOUT_SECONDS = 300;

/** The command also has no controlling terminal, so neither Git nor SSH can prompt. Credential helpers still apply. */
const noPromptVariables = { GIT_ASKPASS: '', SSH_ASKPASS_REQUIRE: 'never', GCM_INTERACTIVE: 'never' };

/** Fails a transfer that has received nothing for a minute. */
const stallConfig = { 'http.lowSpeedLimit': '1', 'http.lowSpeedTime': '60' };

/**
 * By default Git refuses a submodule whose URL is a local path. Returns the paths of the submodules that the user has
 * already cloned in the Project's directory, from the URL in its configuration, unless the user has set a policy.
 */
async function listAcceptedPaths(project: ProjectContext, worktreePath: string): Promise<string[]> {
  const tree = await openUserTree(project);
  const readConfig = async (...args: string[]) => {
    const { text } = await tree.git(['config', '-z', ...args], { allowedExitCodes: [1, 128] });
    return new Map(splitNulFields(text).map((field) => field.split(/\n(.*)/s) as [string, string]));
  };
  const config = await readConfig('--get-regexp', '^(submodule\\..*\\.url|protocol\\.(file\\.)?allow)$');
  if ((config.get('protocol.file.allow') ?? config.get('protocol.allow') ?? 'always') !== 'always') return [];

  const paths = await readConfig('--file', join(worktreePath, '.gitmodules'), '--get-regexp', '\\.path$');
  return [...paths].flatMap(([key, path]) =>
    config.has(key.replace(/path$/, 'url')) && existsSync(join(project.path, path, '.git')) ? path : [],
  );
}

/** Returns a warning with Git's output on failure. Git runs no hook, and is killed if the server dies. */
export async function initializeSubmodules(project: ProjectContext, worktreePath: string): Promise<WorktreeWarning[]> {
  if (!existsSync(join(worktreePath, '.gitmodules'))) return [];
  const acceptedPaths = await listAcceptedPaths(project, worktreePath);
  const update = ['submodule', '--quiet', 'update'];
  const commands = [
    ...acceptedPaths.map((path) => ['git', '-c', 'protocol.file.allow=always', ...update, '--', path]),
    ['git', ...update, '--init', '--recursive'],
  ];
  const env = await createGitEnvironment(worktreePath, {
    projectEnvironment: project.environment,
    isUserAction: true,
    config: stallConfig,
    env: noPromptVariables,
  });
  const { outcome, output } = await runCommand({
    // The last command retries whatever an earlier one failed to clone, so its exit code is the result.
    command: commands.map((args) => quote(args)).join('; '),
    sandbox: [],
    cwd: worktreePath,
    env: env as Record<string, string>,
    timeoutSeconds: SUBMODULE_TIMEOUT_SECONDS,
    signal: new AbortController().signal,
  });
  if (outcome === 'passed') return [];
  const timeout = outcome === 'timedOut' ? `\nGit timed out after ${SUBMODULE_TIMEOUT_SECONDS} s.` : '';
  return [{ code: 'submodulesFailed', detail: (redactUrls(output) + timeout).trim() }];
}
