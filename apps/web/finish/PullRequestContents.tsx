/** What a pull request holds: its files, its commits and the outcome of its check. */
import { TriangleAlert } from 'lucide-react';
import type { CheckStatement, PullRequestPreview } from '#protocol/pull-request';
import { Badge } from '../ui/Badge.tsx';
import { Disclosure } from '../ui/Disclosure.tsx';
import { Notice } from '../ui/Notice.tsx';
import { useMessages } from './messages.ts';

export function CheckNotice({ check, isPartial }: { check: CheckStatement | null; isPartial: boolean }) {
  const t = useMessages();
  if (!check) return <Notice>{t('check.none')}</Notice>;
  const coverage = check.coverage === 'exact' && isPartial ? 'partial' : check.coverage;
  const isExact = coverage === 'exact' || check.outcome === 'notRun';
  return (
    <Notice tone={check.outcome === 'passed' && isExact ? 'neutral' : 'warning'}>
      {t(`check.${check.outcome}`)} {!isExact && t(`check.${coverage}`)} {t('check.stated')}
    </Notice>
  );
}

interface FileSelectionProps {
  preview: PullRequestPreview;
  excludedPaths: string[];
  onChange: (path: string, isIncluded: boolean) => void;
}

export function FileSelection({ preview: { files, fileCount }, excludedPaths, onChange }: FileSelectionProps) {
  const t = useMessages();
  if (fileCount === 0) return null;
  const excluded = new Set(excludedPaths);
  return (
    <Disclosure open title={t('pullRequest.files', { count: fileCount - excluded.size })}>
      <ul className="review-output finish-files">
        {files.map(({ path, isUnrelated, hasEarlierEdits }) => (
          <li key={path}>
            <label className="row">
              <input
                type="checkbox"
                checked={!excluded.has(path)}
                onChange={({ target }) => onChange(path, target.checked)}
              />
              <code className="grow prose">{path}</code>
              {isUnrelated && <span className="hint">{t('pullRequest.unrelated')}</span>}
              {hasEarlierEdits && (
                <Badge tone="warning" icon={TriangleAlert}>
                  {t('pullRequest.earlierEdits')}
                </Badge>
              )}
            </label>
          </li>
        ))}
        {fileCount > files.length && (
          <li className="muted">{t('pullRequest.more', { count: fileCount - files.length })}</li>
        )}
      </ul>
    </Disclosure>
  );
}

export function CommitList({ preview: { commits, commitCount } }: { preview: PullRequestPreview }) {
  const t = useMessages();
  if (commitCount === 0) return null;
  const count = commitCount - commits.length;
  return (
    <Disclosure open title={t('pullRequest.commits', { count: commitCount })}>
      <pre className="review-output prose" tabIndex={0}>
        {[...commits, ...(count > 0 ? [t('pullRequest.more', { count })] : [])].join('\n')}
      </pre>
    </Disclosure>
  );
}
