/** A mock of GitHub's API for the real `gh`, and bare repositories that stand in for its Git hosting. */
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { createTempDirectory, runGit, writeFiles } from './temp-directory.ts';

/** `env` makes `gh` send every request to the mock's socket. */
export async function startGitHub() {
  const directory = createTempDirectory();
  const socketPath = join(directory.path, 'api.sock');
  writeFiles(directory.path, { 'config.yml': `version: 1\nhttp_unix_socket: ${socketPath}\n` });

  const github = {
    env: { GH_CONFIG_DIR: directory.path, GH_TOKEN: 'stub' },
    pullRequests: [] as (Record<string, unknown> & { body?: string })[],
    /** By the name of a GraphQL operation: the error message of its next request. */
    failures: new Map<string, string>(),
    /** Called when a pull request has been stored, before the response. */
    onCreated: async () => {},
    close() {
      server.close().closeAllConnections();
      directory.remove();
    },
  };

  async function createPullRequest({ repositoryId, headRefName: head, draft, ...fields }) {
    const number = github.pullRequests.length + 1;
    const [branch, owner] = head.split(':').reverse();
    const pullRequest = {
      ...fields,
      number,
      repository: repositoryId,
      url: `https://github.com/${repositoryId}/pull/${number}`,
      state: 'OPEN',
      isDraft: draft,
      headRefName: branch,
      isCrossRepository: owner !== undefined,
      headRepositoryOwner: { login: owner ?? repositoryId.split('/')[0] },
    };
    github.pullRequests.push(pullRequest);
    await github.onCreated();
    return { createPullRequest: { pullRequest } };
  }

  async function answerQuery({ query, variables }) {
    const operation = /(?:query|mutation) (\w+)/.exec(query)![1];
    const message = github.failures.get(operation);
    if (github.failures.delete(operation)) return { errors: [{ message }] };
    if (operation === 'PullRequestCreate') return { data: await createPullRequest(variables.input) };

    if (operation === 'PullRequestByNumber')
      return { data: { repository: { pullRequest: github.pullRequests[variables.pr_number - 1] } } };

    const { owner, repo, name = repo, headRefName, states } = variables;
    const id = `${owner}/${name}`;
    const nodes = github.pullRequests
      .filter(
        (each) => each.repository === id && each.headRefName === headRefName && (states?.includes(each.state) ?? true),
      )
      .reverse();
    const repository = {
      id,
      name,
      owner: { login: owner },
      viewerPermission: 'WRITE',
      defaultBranchRef: { name: 'main' },
    };
    return { data: { repository: { ...repository, pullRequests: { nodes } } } };
  }

  async function respond(request: IncomingMessage, response: ServerResponse) {
    const body = await json(request).catch(() => ({}));
    const number = Number(/\/pulls\/(\d+)$/.exec(request.url!)?.[1]);
    const answer = number ? Object.assign(github.pullRequests[number - 1], body) : await answerQuery(body);
    response.setHeader('Content-Type', 'application/json').end(JSON.stringify(answer));
  }

  const server = createServer((request, response) => void respond(request, response));
  await once(server.listen(socketPath), 'listening');
  return github;
}

/** Adds a remote with `url`, which Git redirects to a new bare repository, and pushes `main`. Returns its path. */
export function addRemote(repository: string, name: string, url: string): string {
  const barePath = `${repository}.${name}.git`;
  runGit(repository, 'init', '--quiet', '--bare', '--initial-branch=main', barePath);
  runGit(repository, 'remote', 'add', name, url);
  runGit(repository, 'config', `url.${barePath}.insteadOf`, url);
  runGit(repository, 'push', '--quiet', name, 'main');
  return barePath;
}
