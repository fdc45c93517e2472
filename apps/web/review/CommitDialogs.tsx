/** The Commit and Merge dialogs, which confirm changed hooks and ignored files first, and show the hooks' output afterwards. */
import { useState, type ComponentProps, type PropsWithChildren } from 'react';
import type { Task } from '#protocol/task';
import {
  formatCommitMessage,
  isCommitId,
  type CommitOptions,
  type CommitResult,
  type WorktreeAction,
} from '#protocol/worktree';
import { api } from '../api/client.ts';
import { useApiQuery } from '../api/queries.ts';
import { BaseSelect } from '../finish/BranchFields.tsx';
import { useMessages as useFinishMessages } from '../finish/messages.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { closeDialog, showDialog } from '../ui/dialogs.ts';
import { Checkbox, TextArea } from '../ui/Field.tsx';
import { FormDialog } from '../ui/FormDialog.tsx';
import { Notice } from '../ui/Notice.tsx';
import { showToast } from '../ui/toasts.ts';
import { ConflictList } from '../update/ConflictList.tsx';
import { useMessages } from './messages.ts';

export interface WorktreeProps {
  task: Task;
  worktree: NonNullable<Task['worktree']>;
}

export function CommitDialog({ task, worktree }: WorktreeProps) {
  const t = useMessages();
  const [message, setMessage] = useState(formatCommitMessage(task));
  return (
    <GitActionDialog
      task={task}
      gitAction="commit"
      title={t('worktree.commitTitle', worktree)}
      description={t('worktree.commitText')}
      action={t('worktree.commit')}
      disabled={!message.trim()}
      submit={(options) => api('worktreeCommit', { id: task.id, message, ...options })}
      onDone={(result) => showResult(t('worktree.committed', { commit: result.commit.slice(0, 7) }), result)}
    >
      <TextArea label={t('worktree.commitMessage')} rows={5} value={message} onChange={setMessage} />
    </GitActionDialog>
  );
}

export function MergeDialog({ task, worktree }: WorktreeProps) {
  const t = useMessages();
  const tFinish = useFinishMessages();
  const hasBranchAsBase = !isCommitId(worktree.base);
  const [base, setBase] = useState(hasBranchAsBase ? worktree.base : '');
  const [squash, setSquash] = useState(false);
  const [message, setMessage] = useState(formatCommitMessage(task));
  return (
    <GitActionDialog
      task={task}
      gitAction="merge"
      base={base || undefined}
      title={base ? t('worktree.mergeTitle', { base }) : tFinish('mergeTitle')}
      description={t('worktree.mergeText', worktree)}
      action={t('worktree.merge')}
      disabled={!base || (squash && !message.trim())}
      submit={(options) => api('worktreeMerge', { id: task.id, base, ...(squash && { squash, message }), ...options })}
      onDone={(result) => showResult(t('worktree.merged', { base }), result)}
    >
      <BaseSelect
        project={task.projectId}
        value={base}
        omitted={worktree.branch}
        emptyLabel={hasBranchAsBase ? undefined : () => tFinish('chooseBase')}
        onChange={setBase}
      />
      {base === worktree.base && <ConflictList task={task} base={base} />}
      <Checkbox label={tFinish('squash')} checked={squash} onChange={setSquash} />
      {squash && <TextArea label={t('worktree.commitMessage')} rows={5} value={message} onChange={setMessage} />}
    </GitActionDialog>
  );
}

export function showResult(summary: string, result: Omit<CommitResult, 'commit'>) {
  if (result.output || result.excluded.length > 0) showDialog(<ResultDialog title={summary} {...result} />);
  else showToast(summary);
}

interface GitActionProps<Result> extends Omit<ComponentProps<typeof FormDialog<Result>>, 'submit'> {
  task: Task;
  /** Absent for an action that commits none of the worktree's files. */
  gitAction?: WorktreeAction;
  /** The branch that a Merge goes into. */
  base?: string;
  submit: (options: CommitOptions) => Promise<Result>;
}

export function GitActionDialog<Result>({
  task,
  gitAction,
  base,
  submit,
  disabled,
  children,
  ...rest
}: GitActionProps<Result>) {
  const t = useMessages();
  const hooks = useApiQuery('worktreeHooks', { id: task.id }, { refreshOn: ['files'] });
  const ignored = useApiQuery(
    'worktreeIgnored',
    { id: task.id, action: gitAction ?? 'commit', base },
    { refreshOn: ['files'], enabled: gitAction !== undefined },
  );
  const [noVerify, setNoVerify] = useState(false);
  const [hooksToken, setHooksToken] = useState<string>();
  const [ignoredToken, setIgnoredToken] = useState<string>();
  const hookChanges = noVerify ? undefined : hooks.data;
  const ignoredFiles = gitAction && ignored.data;
  const isUnconfirmed = needsConfirmation(hookChanges, hooksToken) || needsConfirmation(ignoredFiles, ignoredToken);
  const refetch = () => void Promise.all([hooks.refetch(), gitAction && ignored.refetch()]);

  return (
    <FormDialog
      {...rest}
      disabled={disabled || isUnconfirmed}
      submit={() => submit({ noVerify, hooksToken, ignoredToken }).finally(refetch)}
    >
      {children}
      <FileConfirmation
        list={ignoredFiles}
        warning={t('worktree.ignoredAdded')}
        label={t('worktree.includeIgnored')}
        token={ignoredToken}
        onChange={setIgnoredToken}
      />
      <FileConfirmation
        list={hookChanges}
        warning={t('worktree.hooksChanged')}
        label={t('worktree.trustHooks')}
        token={hooksToken}
        onChange={setHooksToken}
      />
      <Checkbox label={t('worktree.skipHooks')} checked={noVerify} onChange={setNoVerify} />
    </FormDialog>
  );
}

interface FileConfirmationProps {
  list: { files: string[]; total?: number; token: string } | undefined;
  warning: string;
  label: string;
  /** The token of the list that the user confirmed. */
  token: string | undefined;
  onChange: (token: string | undefined) => void;
}

const needsConfirmation = (list: FileConfirmationProps['list'], token: string | undefined) =>
  list !== undefined && list.files.length > 0 && list.token !== token;

function FileConfirmation({ list, warning, label, token, onChange }: FileConfirmationProps) {
  const t = useMessages();
  if (!list?.files.length) return null;
  const count = (list.total ?? 0) - list.files.length;
  return (
    <>
      <Notice tone="warning">{warning}</Notice>
      <pre className="review-output prose" tabIndex={0}>
        {[...list.files, ...(count > 0 ? [t('worktree.moreLost', { count })] : [])].join('\n')}
      </pre>
      <Checkbox
        label={label}
        checked={token === list.token}
        onChange={(checked) => onChange(checked ? list.token : undefined)}
      />
    </>
  );
}

export function ResultDialog({
  title,
  output,
  excluded,
  children,
}: PropsWithChildren<Omit<CommitResult, 'commit'> & { title: string }>) {
  const t = useMessages();
  return (
    <Dialog title={title} onClose={closeDialog}>
      {children}
      {excluded.map(({ path, reason }) => (
        <Notice key={path} tone="warning">
          {t(`worktree.excluded.${reason}`, { path })}
        </Notice>
      ))}
      {output && (
        <pre className="review-output prose" tabIndex={0}>
          {output}
        </pre>
      )}
    </Dialog>
  );
}
