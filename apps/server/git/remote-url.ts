/** Parses a remote's URL, and builds the address of the page on which its host opens a pull request. */

/** It holds no credentials. */
export interface HostedRepository {
  /** The scheme, host and port of the host's web interface. */
  origin: string;
  /** The owner and the name, such as `acme/shop`. GitLab's owners can be nested. */
  path: string;
  isSsh: boolean;
}

/** `[user@]host:path`, which Git recognises by a colon before the first slash. One letter is a Windows drive. */
const SCP_PATTERN = /^(?:[^/]*@)?([^/:@]{2,}):(?!\/\/)\/?(.*)$/;

/** Null for a local path, and for a URL that names no owner and repository. */
export function parseRemoteUrl(remoteUrl: string): HostedRepository | null {
  const url = URL.parse(remoteUrl.replace(SCP_PATTERN, 'ssh://$1/$2'));
  if (!url || !/^(https?|(git\+)?ssh|git):$/.test(url.protocol) || !/^\w[\w.-]*$/.test(url.hostname)) return null;
  const path = url.pathname.replace(/^\/+|(\.git)?\/*$/g, '');
  if (!/^[\w.~%-]+(\/[\w.~%-]+)+$/.test(path)) return null;

  const hostname = url.hostname.toLowerCase().replace(/^(ssh|www)\.(?=github\.com$)/, '');
  const origin = url.protocol.startsWith('http')
    ? `${url.protocol}//${hostname}${url.port && `:${url.port}`}`
    : `https://${hostname}`;
  return { origin, path, isSsh: url.protocol.includes('ssh') };
}

export const getHost = ({ origin }: HostedRepository): string => new URL(origin).host;

export const getHostKind = (repository: HostedRepository) =>
  (['gitlab', 'bitbucket'] as const).find((kind) => getHost(repository).includes(kind)) ?? 'github';

export interface Comparison {
  baseRepository: HostedRepository;
  base: string;
  headRepository: HostedRepository;
  branch: string;
}

/** How GitHub names the branch in the base repository: a fork's has its owner as a prefix. */
export const getHeadLabel = ({ baseRepository, headRepository, branch }: Comparison): string =>
  headRepository.path.toLowerCase() === baseRepository.path.toLowerCase()
    ? branch
    : `${headRepository.path.split('/')[0]}:${branch}`;

const encodeRef = (name: string) => encodeURIComponent(name).replace(/%2F|%3A/g, decodeURIComponent);

/** An unknown host gets GitHub's form, which Gitea and Forgejo share. */
export function createCompareUrl(comparison: Comparison): string {
  const { baseRepository, base, headRepository, branch } = comparison;
  const headUrl = `${headRepository.origin}/${headRepository.path}`;
  switch (getHostKind(baseRepository)) {
    case 'gitlab':
      return `${headUrl}/-/merge_requests/new?merge_request%5Bsource_branch%5D=${encodeRef(branch)}&merge_request%5Btarget_branch%5D=${encodeRef(base)}`;
    case 'bitbucket':
      return `${headUrl}/pull-requests/new?source=${encodeRef(branch)}&dest=${encodeRef(base)}`;
    default:
      return `${baseRepository.origin}/${baseRepository.path}/compare/${encodeRef(base)}...${encodeRef(getHeadLabel(comparison))}?expand=1`;
  }
}
