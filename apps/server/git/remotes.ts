/** Chooses the remote that a branch is pushed to, and the one whose repository receives the pull request. */
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { AppError } from '#protocol/errors';
import { hasRef } from './branches.ts';
import { getHost, parseRemoteUrl, type HostedRepository } from './remote-url.ts';
import { splitNulFields } from './run.ts';
import type { ProjectContext } from './user-git.ts';
import type { WorkingTree } from './working-tree.ts';

/** `ssh -G` only reads configuration files. */
const SSH_CONFIG_TIMEOUT_MS = 5000;

export interface Remote {
  name: string;
  /** Null if its URL is a local path. */
  repository: HostedRepository | null;
}

/** Replaces a `Host` alias of the user's SSH configuration, such as `github-work`, with its host name. */
async function resolveSshAlias({ environment }: ProjectContext, repository: HostedRepository) {
  const host = getHost(repository);
  if (!repository.isSsh || /^[^.]+\.(com|org)$/.test(host)) return repository;
  const { stdout } = await promisify(execFile)('ssh', ['-G', '--', host], {
    env: environment,
    timeout: SSH_CONFIG_TIMEOUT_MS,
    windowsHide: true,
  }).catch(() => ({ stdout: '' }));
  const hostname = /^hostname (\S+)$/m.exec(stdout)?.[1] ?? host;
  return parseRemoteUrl(`ssh://${hostname}/${repository.path}`) ?? repository;
}

/** `url.<base>.insteadOf` can expand a shorthand to a hosted URL, or redirect a hosted URL to a local mirror. */
async function describeRemote(
  project: ProjectContext,
  tree: WorkingTree,
  name: string,
  urls: string[],
  isPush = false,
) {
  const { text } = await tree.git(['remote', 'get-url', ...(isPush ? ['--push'] : []), '--', name]);
  const repository = [text, ...urls].map(parseRemoteUrl).find(Boolean);
  return { name, repository: repository ? await resolveSshAlias(project, repository) : null };
}

/** `requested` names the remote to push to. Without it, Git's settings decide, then the names that forks use. */
export async function selectRemotes(
  project: ProjectContext,
  tree: WorkingTree,
  { branch, base, requested }: { branch: string; base: string; requested?: string },
): Promise<{ names: string[]; pushRemote: Remote; baseRemote: Remote }> {
  const args = ['config', '-z', '--get-regexp', '^(remote\\.|branch\\..*\\.(push)?remote$)'];
  const fields = splitNulFields((await tree.git(args, { allowedExitCodes: [1] })).text);
  const settings = new Map(fields.map((field) => field.split('\n', 2) as [string, string | undefined]));
  const names = [...settings.keys()].flatMap((key) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []);
  const findRemote = (...candidates: (string | undefined)[]) => candidates.find((name) => name && names.includes(name));

  if (names.length === 0) throw new AppError('NO_REMOTE');
  if (requested !== undefined && !names.includes(requested)) {
    const detail = `There is no remote ${JSON.stringify(requested)}. The remotes are ${names.join(', ')}.`;
    throw new AppError('REMOTE_NOT_FOUND', detail);
  }
  const baseUpstream = settings.get(`branch.${base}.remote`);
  const preferred = [requested, settings.get(`branch.${branch}.pushremote`), settings.get('remote.pushdefault')];
  const pushName =
    findRemote(...preferred, settings.get(`branch.${branch}.remote`), 'fork', 'origin') ??
    findRemote(...names.filter((name) => name !== 'upstream' && name !== baseUpstream), ...names) ??
    '';
  // `gh repo set-default` writes `gh-resolved`.
  const ghDefault = names.find((name) => settings.get(`remote.${name}.gh-resolved`) === 'base');
  const baseName = findRemote(ghDefault, 'upstream', baseUpstream, 'origin') ?? pushName;

  const listUrls = (name: string, keys: string[]) => keys.flatMap((key) => settings.get(`remote.${name}.${key}`) ?? []);
  const [pushRemote, baseRemote] = await Promise.all([
    describeRemote(project, tree, pushName, listUrls(pushName, ['pushurl', 'url']), true),
    describeRemote(project, tree, baseName, listUrls(baseName, ['url'])),
  ]);
  // A pull request cannot cross hosts.
  const isOnSameHost = pushRemote.repository?.origin === baseRemote.repository?.origin;
  return { names, pushRemote, baseRemote: isOnSameHost ? baseRemote : pushRemote };
}

/** The default branch of `remote` as of the last fetch, if that is known. */
export async function findDefaultBranch(tree: WorkingTree, remote: string): Promise<string | undefined> {
  const prefix = `refs/remotes/${remote}/`;
  const { text } = await tree.git(['symbolic-ref', '--quiet', `${prefix}HEAD`], { allowedExitCodes: [1, 128] });
  for (const ref of [text, `${prefix}main`, `${prefix}master`]) {
    if (ref.startsWith(prefix) && (await hasRef(tree, ref))) return ref.slice(prefix.length);
  }
  return undefined;
}
