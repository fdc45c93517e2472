/** The Git action that commits, pushes, and creates or updates a Task's pull request. */
import { AppError } from '#protocol/errors';
import {
  describePullRequest,
  type PullRequest,
  type PullRequestOptions,
  type PullRequestResult,
} from '#protocol/pull-request';
import type { StoredTask, TaskMetadata } from '../database/task-repository.ts';
import { getErrorCause } from '../errors/cause.ts';
import { requireTrustedHooks } from '../git/hooks.ts';
import { requireConfirmedAdditions } from '../git/ignored-additions.ts';
import { MAX_DIFF_FILES } from '../git/limits.ts';
import { formatPathList } from '../git/paths.ts';
import { probePush } from '../git/push.ts';
import { createCompareUrl, getHeadLabel, type Comparison } from '../git/remote-url.ts';
import { openUserTree } from '../git/user-git.ts';
import { toDisplayPath, type RawPath } from '../git/working-tree.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { GitActionCall, GitActionOutcome } from '../worktrees/git-actions.ts';
import { getSharedDirectoryTime } from '../worktrees/project-context.ts';
import type { EvidenceReader } from './evidence.ts';
import { createPullRequest, editPullRequest, findPullRequest, type GhContext, type RemotePullRequest } from './gh.ts';
import { countNewCommits, createPlan, listUnpushedBaseCommits, type Plan } from './plan.ts';
import { commitAndPush, recoverAttempt, type Checkpoint } from './publish.ts';
import { appendCheckSection, selectText } from './text.ts';

type Call = GitActionCall<PullRequestOptions, Checkpoint>;
type StoredPullRequest = NonNullable<TaskMetadata['pullRequest']>;

const parseNumber = (url: string) => Number(/\/(\d+)$/.exec(url)?.[1]) || null;

function getComparison({ baseRemote, pushRemote, base, remoteBranch }: Plan): Comparison | null {
  const [baseRepository, headRepository] = [baseRemote.repository, pushRemote.repository];
  return baseRepository && headRepository && { baseRepository, headRepository, base, branch: remoteBranch };
}

/** A directory in `exclude` stands for the files below it. */
function listExcludedPaths({ paths, unrelatedPaths }: Plan, { all, exclude = [] }: PullRequestOptions): RawPath[] {
  const pathsByPrefix = new Map<string, RawPath[]>();
  for (const path of paths) {
    const segments = toDisplayPath(path).split('/');
    segments.forEach((_, index) => pathsByPrefix.getOrInsert(segments.slice(0, index + 1).join('/'), []).push(path));
  }
  const matches = exclude.flatMap((name) => {
    const matching = pathsByPrefix.get(name.replace(/^\.\/|\/$/g, ''));
    if (!matching) throw new AppError('INVALID_INPUT', `exclude: ${name} has no uncommitted change.`);
    return matching;
  });
  return [...new Set([...(all ? [] : unrelatedPaths), ...matches])];
}

/** Every refusal that needs no change. */
async function requirePublishable({ task, project, request, checkpoint }: Call, plan: Plan, includedPaths: RawPath[]) {
  const { tree, pushRemote, remoteBranch, createsBranch, base, paths } = plan;
  if (includedPaths.length === 0 && (await countNewCommits(plan)) === 0) {
    const omitted = paths.length > 0 ? ` These were left out: ${formatPathList(paths.map(toDisplayPath))}.` : '';
    throw new AppError('NOTHING_TO_PUSH', `There are no changes that ${base} lacks.${omitted}`);
  }
  const mixedPaths = includedPaths.filter((path) => plan.mixedPaths.has(path)).map(toDisplayPath);
  // A request with `filesToken` comes from a preview that marked them.
  if (mixedPaths.length > 0 && !request.all && request.filesToken === undefined) {
    const detail = `The Task changed files that already had uncommitted edits: ${formatPathList(mixedPaths)}.`;
    throw new AppError('EARLIER_EDITS', detail);
  }
  const since = getSharedDirectoryTime(task);
  const localBase = task.metadata.worktree?.base;
  await requireConfirmedAdditions(tree, localBase, 'pullRequest', request.ignoredToken, since === undefined);
  await requireTrustedHooks(project, tree.root, request, since);

  const isOwnBranch = !createsBranch || checkpoint !== undefined || remoteBranch === task.metadata.pullRequest?.branch;
  const state = await probePush(tree, { remote: pushRemote.name, branch: remoteBranch });
  if (state !== 'absent' && !isOwnBranch) {
    throw new AppError('BRANCH_EXISTS', `The name ${remoteBranch} is taken by a branch on ${pushRemote.name}.`);
  }
}

/** Returns a warning if the text could not be updated. The commits are in the pull request in any case. */
async function updateText(
  gh: GhContext,
  found: RemotePullRequest,
  text: { title: string; body: string; base?: string },
) {
  const current = { ...found, base: found.baseRefName };
  const changes = Object.entries(text).filter(([key, value]) => value && value !== current[key as keyof typeof text]);
  if (changes.length === 0) return '';
  return editPullRequest(gh, found.url, Object.fromEntries(changes)).then(
    () => '',
    (error: unknown) => `The commits were pushed, but the description is outdated. ${getErrorCause(error)}`,
  );
}

function createOutcome(
  pullRequest: StoredPullRequest,
  details: Pick<PullRequestResult, 'outcome'> & Partial<PullRequestResult>,
  warning = '',
): GitActionOutcome<PullRequestResult> {
  const { generatedHashes: _, ...fields } = pullRequest;
  const result = {
    ...fields,
    fallback: null,
    committedFiles: [],
    baseCommits: [],
    output: '',
    excluded: [],
    ...details,
  };
  return {
    result: { ...result, output: [result.output, warning].filter(Boolean).join('\n') },
    summary: [describePullRequest(result), warning].filter(Boolean).join('\n'),
    metadata: { pullRequest },
  };
}

export function createPullRequestHandler(runtime: Runtime, evidence: EvidenceReader) {
  const savePullRequest = ({ id }: StoredTask, pullRequest: StoredPullRequest) =>
    runtime.recordEvent(id, { metadata: { pullRequest } });

  return async function runPullRequest(call: Call): Promise<GitActionOutcome<PullRequestResult>> {
    const { task, project, request, saveCheckpoint } = call;
    const stored = task.metadata.pullRequest;
    const checkpoint =
      call.checkpoint && (await recoverAttempt(await openUserTree(project, task.metadata.cwd), call.checkpoint));
    const plan = await createPlan(project, task, evidence, request, checkpoint);
    if (!checkpoint && (request.filesToken ?? plan.filesToken) !== plan.filesToken) throw new AppError('FILES_CHANGED');
    const excludedPaths = checkpoint ? plan.paths : listExcludedPaths(plan, request);
    const includedPaths = [...new Set(plan.paths).difference(new Set(excludedPaths))];

    const comparison = getComparison(plan);
    const head = comparison ? getHeadLabel(comparison) : plan.remoteBranch;
    const gh: GhContext = { project, cwd: plan.tree.root, repository: plan.baseRemote.repository, head };
    const { fallback, found } = await findPullRequest(gh);
    if (stored && found?.url === stored.url && found.state !== 'open') {
      const ended: StoredPullRequest = { ...stored, state: found.state };
      const isUnchanged = includedPaths.length === 0 && plan.head === stored.commit;
      if (found.state === 'merged' && isUnchanged) return createOutcome(ended, { outcome: 'merged' });
      await savePullRequest(task, ended);
      // The user has not seen yet that somebody closed it.
      if (found.state === 'closed' && stored.state !== 'closed') {
        throw new AppError('PULL_REQUEST_CLOSED', `The pull request ${found.url} was closed without being merged.`);
      }
    }

    if (!checkpoint) await requirePublishable(call, plan, includedPaths);
    const openRequest = found?.state === 'open' ? found : undefined;
    const generated = evidence.getText(task);
    const { generatedHashes, title, body } = selectText(generated, request, openRequest, stored?.generatedHashes);
    const message = `${request.title ?? generated.title}\n\n${request.body ?? generated.body}`;
    const baseCommits = await listUnpushedBaseCommits(plan);
    const { commit, output, excluded } = checkpoint?.isPushed
      ? { commit: plan.head, output: '', excluded: [] }
      : await commitAndPush(project, plan, {
          message: includedPaths.length > 0 ? message : undefined,
          noVerify: request.noVerify,
          excludedPaths,
          checkpoint,
          saveCheckpoint,
        });

    const listPaths = (paths: RawPath[]) => paths.slice(0, MAX_DIFF_FILES).map(toDisplayPath);
    const omissions = listPaths(excludedPaths).map((path) => ({ path, reason: 'deselected' as const }));
    const committedFiles = listPaths(includedPaths);
    const details = { output, excluded: [...omissions, ...excluded], committedFiles, baseCommits };
    const location = { remote: plan.pushRemote.name, branch: plan.remoteBranch, base: plan.base, commit };
    const pushed: PullRequest = {
      ...location,
      state: 'pushed',
      number: null,
      url: comparison && createCompareUrl(comparison),
    };
    if (fallback) {
      const isOpen = stored?.state === 'open' && stored.remote === location.remote;
      const warning = isOpen ? 'The description of the pull request was not updated.' : '';
      return createOutcome(
        isOpen ? { ...stored, commit } : pushed,
        { ...details, outcome: 'pushed', fallback },
        warning,
      );
    }

    const check = await evidence.getCheck(task, details.excluded.length > 0);
    const text = { title, body: appendCheckSection(body, check, commit) };
    const describe = (url: string) => ({
      ...location,
      state: 'open' as const,
      url,
      number: parseNumber(url),
      generatedHashes,
    });
    if (openRequest) {
      const warning = await updateText(gh, openRequest, { ...text, base: request.base });
      const outcome = checkpoint && stored?.url !== openRequest.url ? 'created' : 'updated';
      const base = (request.base ?? openRequest.baseRefName) || plan.base;
      const hashes = warning ? stored?.generatedHashes : generatedHashes;
      return createOutcome(
        { ...describe(openRequest.url), base, generatedHashes: hashes },
        { ...details, outcome },
        warning,
      );
    }

    await savePullRequest(task, pushed);
    const url = await createPullRequest(gh, { ...text, base: plan.base, draft: request.draft }).catch(
      (error: unknown) => {
        throw new AppError(
          'GH_FAILED',
          `${plan.remoteBranch} was pushed to ${location.remote}, but ${getErrorCause(error)}`,
        );
      },
    );
    return createOutcome(describe(url), { ...details, outcome: 'created' });
  };
}
