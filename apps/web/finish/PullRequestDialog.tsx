import { useState } from 'react';
import { MAX_TITLE_LENGTH } from '#protocol/limits';
import { MAX_PULL_REQUEST_BODY_LENGTH, type PullRequestResult, type PullRequestTarget } from '#protocol/pull-request';
import type { Task } from '#protocol/task';
import { api } from '../api/client.ts';
import { useApiQuery } from '../api/queries.ts';
import { useTasks } from '../api/tasks.ts';
import { GitActionDialog, ResultDialog } from '../review/CommitDialogs.tsx';
import { showDialog } from '../ui/dialogs.ts';
import { Disclosure } from '../ui/Disclosure.tsx';
import { Loading } from '../ui/EmptyState.tsx';
import { Checkbox, Select, TextArea, TextField } from '../ui/Field.tsx';
import { ErrorNotice, Notice } from '../ui/Notice.tsx';
import { useMessages } from './messages.ts';
import { CheckNotice, CommitList, FileSelection } from './PullRequestContents.tsx';
import '../review/review.css';
import './finish.css';

export function PullRequestDialog({ task }: { task: Task }) {
  const t = useMessages();
  const { id } = task;
  const [{ pullRequest } = task] = useTasks((other) => other.id === id);
  const [target, setTarget] = useState<PullRequestTarget>({});
  /** Only the fields that the user edited, so that the others keep what was edited on GitHub. */
  const [edits, setEdits] = useState<{ title?: string; body?: string; draft?: boolean }>({});
  const [selection, setSelection] = useState(new Map<string, boolean>());
  const query = useApiQuery('pullRequestPreview', { id, ...target }, { refreshOn: ['files'], keepPrevious: true });
  // An invalid target is an error with no data, and the fields have to stay so that it can be corrected.
  const [lastPreview, setLastPreview] = useState(query.data);
  if (query.data && query.data !== lastPreview) setLastPreview(query.data);
  const preview = query.data ?? lastPreview;

  const isUpdate = pullRequest?.state === 'open';
  const action = t(isUpdate ? 'pullRequest.update' : 'pullRequest.create');
  const files = preview?.files ?? [];
  const exclude = files
    .filter(({ path, isUnrelated }) => !(selection.get(path) ?? !isUnrelated))
    .map(({ path }) => path);
  const all = files.some(({ path, isUnrelated }) => isUnrelated && selection.get(path));
  const { branch, remote, base, repository } = preview ?? {};
  const route =
    preview &&
    t(repository ? 'pullRequest.routeTo' : 'pullRequest.route', { branch, remote, base, repository: repository ?? '' });
  const setName = (key: keyof PullRequestTarget) => (name: string) =>
    setTarget({ ...target, [key]: name.trim() || undefined });

  return (
    <GitActionDialog
      wide
      task={task}
      gitAction="pullRequest"
      title={action}
      description={preview?.createsBranch ? `${route} ${t('pullRequest.switches')}` : route}
      action={action}
      disabled={!preview || query.isError || query.isPlaceholderData || edits.title?.trim() === ''}
      submit={(options) =>
        api('pullRequestCreate', { id, ...target, ...edits, ...options, all, exclude, filesToken: preview?.token })
      }
      onDone={(result) => showDialog(<PullRequestOutcome result={result} />)}
    >
      {preview ? (
        <>
          <TextField
            label={t('pullRequest.title')}
            maxLength={MAX_TITLE_LENGTH}
            value={edits.title ?? preview.title}
            onChange={(title) => setEdits({ ...edits, title })}
          />
          <TextArea
            rows={6}
            label={t('pullRequest.body')}
            hint={isUpdate && t('pullRequest.keepsEdits')}
            maxLength={MAX_PULL_REQUEST_BODY_LENGTH}
            value={edits.body ?? preview.body}
            onChange={(body) => setEdits({ ...edits, body })}
          />
          <CheckNotice check={preview.check} isPartial={exclude.length > 0} />
          <FileSelection
            preview={preview}
            excludedPaths={exclude}
            onChange={(path, isIncluded) => setSelection(new Map(selection).set(path, isIncluded))}
          />
          <CommitList preview={preview} />
        </>
      ) : (
        !query.error && <Loading />
      )}
      <Disclosure title={t('pullRequest.target')} open={!preview && query.isError}>
        <div className="columns">
          {preview && (
            <Select
              label={t('pullRequest.remote')}
              value={target.remote ?? preview.remote}
              onChange={setName('remote')}
            >
              {preview.remotes.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </Select>
          )}
          <TextField
            mono
            label={t('base')}
            placeholder={preview?.base}
            value={target.base ?? ''}
            onChange={setName('base')}
          />
        </div>
        {!task.worktree && preview?.createsBranch !== false && (
          <TextField
            mono
            label={t('branch')}
            placeholder={preview?.branch}
            value={target.branch ?? ''}
            onChange={setName('branch')}
          />
        )}
      </Disclosure>
      <ErrorNotice error={query.error} />
      {!isUpdate && (
        <Checkbox
          label={t('pullRequest.draft')}
          checked={edits.draft ?? false}
          onChange={(draft) => setEdits({ ...edits, draft })}
        />
      )}
    </GitActionDialog>
  );
}

function PullRequestOutcome({ result }: { result: PullRequestResult }) {
  const t = useMessages();
  const { outcome, fallback, url, state, excluded, branch, remote } = result;
  return (
    <ResultDialog
      {...result}
      title={t(`outcome.${outcome}`, { branch, remote })}
      excluded={excluded.filter(({ reason }) => reason !== 'deselected')}
    >
      {fallback && <Notice>{t(`fallback.${fallback}`)}</Notice>}
      {url && (
        <p>
          <a data-autofocus href={url} target="_blank" rel="noreferrer">
            {t(state === 'pushed' ? 'pullRequest.compare' : 'pullRequest.open')}
          </a>
        </p>
      )}
    </ResultDialog>
  );
}
