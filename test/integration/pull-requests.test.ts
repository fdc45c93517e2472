import { once } from 'node:events';
import { mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { afterAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import which from 'which';
import { addRemote, startGitHub } from '../support/github.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { writeScript } from '../support/script.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';
import { createRepository, runGit, writeFiles } from '../support/temp-directory.ts';

const github = await startGitHub();
const tandem = createSharedTandem({ env: github.env });
afterAll(() => github.close());
beforeEach(() => void (github.pullRequests.length = 0));

let projectCount = 0;
const createProject = () =>
  createRepository(join(tandem.rootDirectory, `project-${++projectCount}`), { 'a.txt': 'a\n', 'b.txt': 'b\n' });

/** A Task with an uncommitted file, in a Project of its own. */
async function createFixture({
  url = 'git@github.com:acme/shop.git',
  prepare = (_project: string) => {},
  ...request
} = {}) {
  const project = createProject();
  const remote = addRemote(project, 'origin', url);
  prepare(project);
  await setEnvironment(project);
  const { id, cwd } = await tandem.createTask({ project, title: 'Limits', custom: ['cat', 'cat'], ...request });
  writeFiles(cwd, { 'limit.ts': 'limit\n' });
  return {
    id,
    cwd,
    project,
    remote,
    submit: (options = {}) => tandem.api('pullRequestCreate', { id, ...options }),
    /** Everything that a refusal leaves as it was. */
    readState: () => [
      runGit(cwd, 'status', '--porcelain', '--branch'),
      runGit(cwd, 'show-ref'),
      runGit(remote, 'show-ref'),
    ],
  };
}

const listFiles = (repository: string, ref: string) =>
  runGit(repository, 'ls-tree', '--name-only', ref).trim().split('\n');

/** Gives the Project this environment, as running `tandem` in it does. */
const setEnvironment = (project: string, changes = {}) =>
  tandem.api('projectOpen', { path: project, environment: { ...tandem.env, ...changes } });

test("the text is the planner's result, and the check is stated for the files that are pushed", async () => {
  const project = createProject();
  const remote = addRemote(project, 'origin', 'https://me:s3cret@github.com/acme/shop.git');
  const { id: projectId } = await setEnvironment(project);
  const check = { command: 'API_TOKEN=s3cret test -f limit.ts', sandboxed: false, timeoutSeconds: 60 };
  await tandem.api('projectUpdate', { id: projectId, check });
  const task = await createReviewFixture(tandem, { project, branch: 'feature/limits' });
  const { id, cwd } = task;
  await task.dispatch();
  writeFiles(cwd, { 'limit.ts': 'one\n' });
  await expect(tandem.api('pullRequestCreate', { id })).rejects.toMatchObject({ code: 'EXECUTOR_BUSY' });
  await task.report();
  await tandem.waitUntil(id, ({ round }) => round!.check === 'passed');
  await tandem.scripted
    .getAgent(id, 'planner')
    .call('finish', { title: 'Add limits', summary: 'Ten a minute.', round: 'round-1' });

  const url = 'https://github.com/acme/shop/pull/1';
  expect(await tandem.runCliJson('task', 'pr', id, '--draft')).toMatchObject({ url, outcome: 'created' });
  const [pullRequest] = github.pullRequests;
  expect(pullRequest).toMatchObject({
    title: 'Add limits',
    headRefName: 'feature/limits',
    baseRefName: 'main',
    isDraft: true,
  });
  expect(pullRequest.body).toMatch(/^Ten a minute\.\n[^]*`API_TOKEN=… test -f limit\.ts` passed\.\n/);
  expect(runGit(remote, 'log', '--format=%B', 'main..feature/limits').trim()).toBe('Add limits\n\nTen a minute.');

  // A commit alone does not outdate the check.
  expect((await tandem.api('pullRequestPreview', { id })).check).toMatchObject({ coverage: 'exact' });
  pullRequest.body = `Edited on GitHub.\r\n${pullRequest.body}`;
  writeFiles(cwd, { 'limit.ts': 'two\n' });
  runGit(cwd, 'branch', '--move', 'renamed');
  expect(await tandem.api('pullRequestCreate', { id })).toMatchObject({ url, outcome: 'updated' });
  expect(github.pullRequests).toHaveLength(1);
  expect(pullRequest.body).toMatch(/^Edited on GitHub\.\nTen a minute\.\n[^]*passed on an earlier version\./);
  expect(runGit(remote, 'show', 'feature/limits:limit.ts')).toBe('two\n');

  const [view, timeline] = [await tandem.getTask(id), await tandem.getTimeline(id)];
  expect(view.pullRequest).toMatchObject({ url, state: 'open', number: 1 });
  expect(timeline.filter(({ action }) => action).map(({ text }) => text)).toEqual([`Created ${url}`, `Updated ${url}`]);
  expect(JSON.stringify([view, timeline, github.pullRequests, tandem.readLog()])).not.toContain('s3cret');
});

test("without a worktree, it commits the Task's changes to a new branch, and leaves the user's", async () => {
  const prepare = (project: string) => {
    writeFiles(project, { 'a.txt': 'staged\n', 'notes.txt': 'mine\n' });
    runGit(project, 'add', 'a.txt');
  };
  const { id, project, remote, submit } = await createFixture({ prepare });
  const { files, token, createsBranch } = await tandem.api('pullRequestPreview', { id });
  expect(createsBranch).toBe(true);
  expect(files.filter(({ isUnrelated }) => !isUnrelated)).toMatchObject([{ path: 'limit.ts' }]);
  rmSync(join(project, 'b.txt'));
  await expect(submit({ filesToken: token })).rejects.toMatchObject({ code: 'FILES_CHANGED' });
  await expect(submit({ branch: 'main' })).rejects.toMatchObject({ code: 'BRANCH_EXISTS' });

  expect(await submit({ branch: 'limits' })).toMatchObject({ committedFiles: ['b.txt', 'limit.ts'], base: 'main' });
  expect(runGit(remote, 'diff', '--name-status', 'main', 'limits')).toBe('D\tb.txt\nA\tlimit.ts\n');
  expect(runGit(project, 'status', '--porcelain', '--branch')).toBe(
    '## limits...origin/limits\nM  a.txt\n?? notes.txt\n',
  );
  expect(runGit(project, 'rev-parse', 'main')).toBe(runGit(remote, 'rev-parse', 'main'));
  expect(github.pullRequests[0].body).toContain('No check was run.');

  expect(await submit({ all: true, exclude: ['a.txt'] })).toMatchObject({
    outcome: 'updated',
    committedFiles: ['notes.txt'],
  });
  expect(readdirSync(dirname(project)).filter((name) => name.endsWith('.json'))).toEqual([]);
});

test("the user's edits are not published unseen: outside rounds, in an undone round's file, or in the Task's", async () => {
  const project = createProject();
  const remote = addRemote(project, 'origin', 'git@github.com:acme/shop.git');
  await setEnvironment(project);
  runGit(project, 'commit', '--quiet', '--allow-empty', '--message=Unpushed');
  writeFiles(project, { 'a.txt': 'staged\n', 'notes.txt': 'mine\n' });
  runGit(project, 'add', 'a.txt');
  const task = await createReviewFixture(tandem, { project });
  const { id } = task;
  await task.dispatch();
  writeFiles(project, { 'a.txt': 'staged\nagent\n', 'limit.ts': '' });
  await task.report();
  await tandem.scripted.getAgent(id, 'planner').call('finish', { title: 'Limits', summary: 'Ten.', round: 'round-1' });
  await task.dispatch();
  writeFiles(project, { 'notes.txt': 'mine\nagent\n' });
  await task.report();
  await task.review();
  await tandem.api('undoApply', { id });
  writeFiles(project, { 'token.txt': '' });

  await expect(tandem.api('pullRequestCreate', { id })).rejects.toMatchObject({
    code: 'EARLIER_EDITS',
    detail: expect.stringMatching(/edits: a\.txt\.$/),
  });
  const { files, token } = await tandem.api('pullRequestPreview', { id });
  expect(files.filter(({ hasEarlierEdits }) => hasEarlierEdits)).toMatchObject([{ path: 'a.txt' }]);
  const { branch, baseCommits } = await tandem.api('pullRequestCreate', { id, filesToken: token });
  expect(runGit(remote, 'diff', '--name-only', 'main', branch)).toBe('a.txt\nlimit.ts\n');
  expect(baseCommits).toEqual([expect.stringContaining('Unpushed')]);
  expect(github.pullRequests).toMatchObject([{ title: 'Limits', body: expect.stringMatching(/^Ten\./) }]);
});

test('a hook that stages a file that is left out does not publish it', async () => {
  const prepare = (project: string) => writeScript(join(project, '.git/hooks/pre-commit'), 'git add --all');
  const { cwd, submit, readState } = await createFixture({ prepare });
  writeFiles(cwd, { 'notes.txt': '' });
  const before = readState();
  await expect(submit({ exclude: ['notes.txt'] })).rejects.toMatchObject({ code: 'EXCLUDED_FILES_STAGED' });
  expect(readState()).toEqual(before);
});

test('overlapping Git actions run in order', async () => {
  const { id, submit } = await createFixture({ worktree: true });
  const results = await Promise.all([submit(), submit()]);
  expect(results.map(({ outcome }) => outcome).sort()).toEqual(['created', 'updated']);
  expect((await tandem.getTimeline(id)).filter(({ action }) => action)).toHaveLength(2);
});

test('run --pr creates the pull request with gh', async () => {
  const project = createProject();
  addRemote(project, 'origin', 'git@github.com:acme/shop.git');
  tandem.scripted.setBehaviour('planner', { holdTurns: true });
  const result = tandem.runCliJson('run', 'Add limits.', '--worktree', '--pr', '--project', project);
  const { id: projectId } = await setEnvironment(project);
  const { id, cwd } = await vi.waitUntil(
    async () => (await tandem.api('workspaceTaskList', {})).items.find((task) => task.projectId === projectId),
    { timeout: 60_000 },
  );
  await tandem.waitUntil(
    id,
    ({ state, conversation, deliveries }) =>
      state === 'READY' && conversation.state === 'bound' && deliveries.every((each) => each.state === 'submitted'),
  );
  writeFiles(cwd, { 'limit.ts': '' });
  const planner = tandem.scripted.getAgent(id, 'planner');
  await planner.call('finish', { title: 'Limits', summary: 'Ten.' });
  await planner.finishTurn();

  expect((await result).pullRequest).toMatchObject({ state: 'open', url: 'https://github.com/acme/shop/pull/1' });
  expect(github.pullRequests).toMatchObject([{ title: 'Limits', baseRefName: 'main' }]);
});

test('without a worktree, a hook that changed since the Task started needs confirmation', async () => {
  const { project, submit } = await createFixture();
  writeScript(join(project, '.git/hooks/pre-push'), 'exit 1');
  await expect(submit()).rejects.toMatchObject({ code: 'HOOKS_CHANGED' });
  expect(await submit({ noVerify: true })).toMatchObject({ outcome: 'created' });
});

test('a fork gets the branch, and its upstream the pull request', async () => {
  let upstream = '';
  const prepare = (project: string) => void (upstream = addRemote(project, 'upstream', 'https://github.com/acme/shop'));
  const { remote, submit } = await createFixture({
    url: 'ssh://git@github.com/me/shop.git',
    prepare,
    branch: 'limits',
  });
  await submit();
  expect(await submit()).toMatchObject({ outcome: 'updated', remote: 'origin' });
  expect(github.pullRequests).toMatchObject([{ repository: 'acme/shop', headRepositoryOwner: { login: 'me' } }]);
  expect(listFiles(remote, 'limits')).toContain('limit.ts');
  expect(runGit(upstream, 'branch', '--list', 'limits')).toBe('');
});

test('a pull request that was merged or closed meanwhile is not pushed to in silence', async () => {
  const { id, cwd, submit, readState } = await createFixture({ worktree: true });
  await submit();
  github.pullRequests[0].state = 'MERGED';
  expect((await tandem.runCliJson('task', 'show', id)).pullRequest).toMatchObject({ state: 'merged', number: 1 });
  expect(await submit()).toMatchObject({ outcome: 'merged' });

  writeFiles(cwd, { 'second.ts': '' });
  expect(await submit()).toMatchObject({ outcome: 'created', number: 2 });

  github.pullRequests[1].state = 'CLOSED';
  writeFiles(cwd, { 'third.ts': '' });
  const before = readState();
  await expect(submit()).rejects.toMatchObject({ code: 'PULL_REQUEST_CLOSED' });
  expect(readState()).toEqual(before);
  expect(await submit()).toMatchObject({ outcome: 'created', number: 3 });
});

test('it never forces a push', async () => {
  const { cwd, submit, readState } = await createFixture({ worktree: true });
  await submit();
  runGit(cwd, 'commit', '--quiet', '--amend', '--message=Rewritten');
  const before = readState();
  await expect(submit()).rejects.toMatchObject({ code: 'PUSH_DIVERGED' });
  expect(readState()).toEqual(before);
});

test.each([true, false])('a push that the remote rejects changes nothing (worktree: %s)', async (worktree) => {
  const { id, remote, submit, readState } = await createFixture({ worktree });
  writeScript(join(remote, 'hooks/pre-receive'), 'echo "Branch names need a ticket" >&2; exit 1');
  const before = readState();
  await expect(submit()).rejects.toMatchObject({
    code: 'PUSH_FAILED',
    detail: expect.stringContaining('need a ticket'),
  });
  expect(readState()).toEqual(before);
  expect((await tandem.getTimeline(id)).at(-1)).toMatchObject({ type: 'gitActionFailed', refusal: 'PUSH_FAILED' });
});

test('a remote that asks for a password is refused, without the token in its URL', async () => {
  const server = createServer((_, response) => response.writeHead(401, { 'WWW-Authenticate': 'Basic' }).end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { id, project, submit, readState } = await createFixture({ worktree: true });
  runGit(project, 'remote', 'set-url', 'origin', `http://s3cret@127.0.0.1:${server.address().port}/acme/shop.git`);

  const before = readState();
  const error = await submit().catch((cause) => cause);
  expect(error).toMatchObject({ code: 'PUSH_FAILED', detail: expect.stringContaining('terminal prompts disabled') });
  expect(JSON.stringify([error, await tandem.getTimeline(id)])).not.toContain('s3cret');
  expect(readState()).toEqual(before);
});

test('with no remote or no changes, it is refused', async () => {
  const { cwd, project, submit } = await createFixture({ worktree: true });
  await expect(submit({ remote: 'other' })).rejects.toMatchObject({ code: 'REMOTE_NOT_FOUND' });
  rmSync(join(cwd, 'limit.ts'));
  await expect(submit()).rejects.toMatchObject({ code: 'NOTHING_TO_PUSH' });
  runGit(project, 'remote', 'remove', 'origin');
  await expect(submit()).rejects.toMatchObject({ code: 'NO_REMOTE' });
  expect(await tandem.runCliJson('run', 'Add limits.', '--pr', '--project', project)).toMatchObject({
    error: { code: 'NO_REMOTE' },
  });
});

test('if gh is missing or signed out, it pushes and gives the compare link', async () => {
  const { project, remote, submit } = await createFixture({ branch: 'limits' });
  const binDirectory = join(tandem.rootDirectory, 'bin');
  mkdirSync(binDirectory);
  symlinkSync(which.sync('git'), join(binDirectory, 'git'));
  const url = 'https://github.com/acme/shop/compare/main...limits?expand=1';

  await setEnvironment(project, { PATH: binDirectory });
  expect(await submit()).toMatchObject({ url, outcome: 'pushed', fallback: 'ghMissing' });
  expect(listFiles(remote, 'limits')).toContain('limit.ts');
  await setEnvironment(project, { GH_TOKEN: '' });
  expect(await submit()).toMatchObject({ url, outcome: 'pushed', fallback: 'ghSignedOut' });

  await setEnvironment(project);
  github.failures.set('PullRequestCreate', 'Drafts are not supported');
  await expect(submit()).rejects.toMatchObject({
    code: 'GH_FAILED',
    detail: expect.stringMatching(/was pushed.*Drafts/),
  });
  expect(await submit({ title: '--Edited', body: 'By hand.' })).toMatchObject({ outcome: 'created' });
  await submit();
  expect(github.pullRequests).toMatchObject([{ title: '--Edited', body: expect.stringMatching(/^By hand/) }]);
});

test('a remote that is a local path gets the branch, and there is no link', async () => {
  const { project, remote, submit } = await createFixture({ branch: 'limits' });
  runGit(project, 'remote', 'set-url', 'origin', remote);
  expect(await submit()).toMatchObject({ url: null, outcome: 'pushed', fallback: 'notGitHub' });
  expect(listFiles(remote, 'limits')).toContain('limit.ts');
});
