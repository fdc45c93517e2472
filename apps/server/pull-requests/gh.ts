/** Runs the user's GitHub CLI, with the Project's environment. */
import { execFile } from 'node:child_process';
import * as z from 'zod';
import { AppError } from '#protocol/errors';
import type { GhFallback } from '#protocol/pull-request';
import { redactUrls } from '../git/credentials.ts';
import { createGitEnvironment } from '../git/environment.ts';
import { getHost, getHostKind, type HostedRepository } from '../git/remote-url.ts';
import type { ProjectContext } from '../git/user-git.ts';

/** A command makes at most a few API requests. */
const GH_TIMEOUT_MS = 60_000;
/** A command that only shows a Task waits for this request. */
const STATE_TIMEOUT_MS = 5000;
const MAX_STDERR_LENGTH = 2000;
const AUTHENTICATION_EXIT_CODE = 4;

const WEB_URL_PATTERN = /^https?:\/\/\S+$/m;

const RemotePullRequest = z.object({
  url: z.string().regex(/^https?:\/\/\S+$/),
  state: z.string().transform((state) => (state === 'MERGED' ? 'merged' : state === 'CLOSED' ? 'closed' : 'open')),
  title: z.string().default(''),
  body: z.string().default(''),
  headRefName: z.string().default(''),
  baseRefName: z.string().default(''),
});
export type RemotePullRequest = z.infer<typeof RemotePullRequest>;

/** Where `gh` runs, and the pull request that it is asked about. */
export interface GhContext {
  project: ProjectContext;
  cwd: string;
  /** Null leaves the choice to `gh`, which also reads GH_REPO. */
  repository: HostedRepository | null;
  /** The branch, with its owner as a prefix if it is in a fork. */
  head: string;
}

interface GhResult {
  /** An exit code, the code of a spawn error, or `timeout`. */
  code: number | string;
  stdout: string;
  stderr: string;
}

async function runGh(
  { project, cwd }: Pick<GhContext, 'project' | 'cwd'>,
  args: string[],
  input = '',
  timeoutMs = GH_TIMEOUT_MS,
): Promise<GhResult> {
  const env = await createGitEnvironment(cwd, {
    projectEnvironment: project.environment,
    isUserAction: true,
    env: { GH_PROMPT_DISABLED: '1', GH_NO_UPDATE_NOTIFIER: '1', GH_FORCE_TTY: '', CLICOLOR_FORCE: '', NO_COLOR: '1' },
  });
  return new Promise((resolve) => {
    const options = { cwd, env, timeout: timeoutMs, windowsHide: true };
    const child = execFile('gh', args, options, (error, stdout, stderr) =>
      resolve({ code: error?.killed ? 'timeout' : error ? (error.code ?? 1) : 0, stdout, stderr }),
    );
    // Ignores EPIPE: if `gh` exits without reading stdin, its exit code reports the cause.
    child.stdin?.on('error', () => {}).end(input);
  });
}

function createGhError(command: string, { code, stderr }: GhResult): AppError {
  const message = redactUrls(stderr).trim().slice(-MAX_STDERR_LENGTH) || `it ended with ${code}`;
  const cause = code === 'timeout' ? `it timed out after ${GH_TIMEOUT_MS / 1000} s` : message;
  return new AppError('GH_FAILED', `gh ${command} failed: ${cause.replace(/\.?$/, '.')}`);
}

const getRepositoryFlags = ({ repository }: GhContext) =>
  repository ? [`--repo=${getHost(repository)}/${repository.path}`] : [];

function getFallback({ code, stderr }: GhResult, { repository }: GhContext): GhFallback | undefined {
  if (code === 'ENOENT') return repository ? 'ghMissing' : 'notGitHub';
  if (code === 0) return undefined;
  if (!repository && /git remotes|gh auth login/.test(stderr)) return 'notGitHub';
  return code === AUTHENTICATION_EXIT_CODE || /gh auth login|HTTP 401/.test(stderr) ? 'ghSignedOut' : undefined;
}

/** It reads only local files, so that no request goes to a host that is not a GitHub server. */
async function isKnownHost(context: GhContext, repository: HostedRepository): Promise<boolean> {
  if (getHost(repository) === 'github.com') return true;
  if (getHostKind(repository) !== 'github') return false;
  return (await runGh(context, ['auth', 'token', `--hostname=${getHost(repository)}`])).code === 0;
}

/** The branch's open pull request, or else its latest one. With a `fallback`, `gh` cannot be used. */
export async function findPullRequest(
  context: GhContext,
): Promise<{ fallback?: GhFallback; found?: RemotePullRequest }> {
  const { repository, head } = context;
  if (repository && !(await isKnownHost(context, repository))) return { fallback: 'notGitHub' };
  const fields = Object.keys(RemotePullRequest.shape).join();
  const result = await runGh(context, ['pr', 'view', head, ...getRepositoryFlags(context), '--json', fields]);
  const fallback = getFallback(result, context);
  if (fallback) return { fallback };
  // `gh` takes a branch name that is a number for that of a pull request.
  if (/no pull requests found|Could not resolve to a PullRequest/.test(result.stderr)) return {};
  if (result.code !== 0) throw createGhError('pr view', result);

  const found = await Promise.try(() => RemotePullRequest.parse(JSON.parse(result.stdout))).catch(() => undefined);
  const isOwnBranch = !found?.headRefName || found.headRefName === head.split(':').at(-1);
  return isOwnBranch ? { found } : {};
}

/** Throws if `gh` does not return the state of the pull request at `url`. */
export async function readPullRequestState(project: ProjectContext, url: string): Promise<RemotePullRequest['state']> {
  const args = ['pr', 'view', url, '--json', 'url,state'];
  const { stdout } = await runGh({ project, cwd: project.path }, args, '', STATE_TIMEOUT_MS);
  return RemotePullRequest.parse(JSON.parse(stdout)).state;
}

/** Returns the URL of the new pull request, or of the open one that the branch already has. */
export async function createPullRequest(
  context: GhContext,
  { base, title, body, draft }: { base: string; title: string; body: string; draft?: boolean },
): Promise<string> {
  const flags = [...getRepositoryFlags(context), '--head', context.head, '--base', base, '--title', title];
  const args = ['pr', 'create', ...flags, '--body-file', '-', ...(draft ? ['--draft'] : [])];
  const result = await runGh(context, args, body);
  const output = result.stderr.includes('already exists') ? result.stderr : result.stdout;
  const url = WEB_URL_PATTERN.exec(output)?.[0];
  if (!url) throw createGhError('pr create', result);
  return redactUrls(url);
}

/** It uses the REST API, which needs no token scope beyond `repo`. `gh pr edit` also queries projects and teams. */
export async function editPullRequest(
  context: GhContext,
  url: string,
  changes: { title?: string; body?: string; base?: string },
): Promise<void> {
  const { host, pathname } = new URL(url);
  const endpoint = `repos${pathname.replace(/\/pull\/(?=\d+$)/, '/pulls/')}`;
  const args = ['api', `--hostname=${host}`, '--method=PATCH', '--silent', '--input=-', endpoint];
  const result = await runGh(context, args, JSON.stringify(changes));
  if (result.code !== 0) throw createGhError('api', result);
}
