import { useState } from 'react';
import { AppError } from '#protocol/errors';
import type { Task } from '#protocol/task';
import { ExecutorSelect, isAgentRemoved } from '../agents/ExecutorSelect.tsx';
import { api } from '../api/client.ts';
import { useApiQuery } from '../api/queries.ts';
import { useCommonMessages } from '../i18n/messages.ts';
import { showDialog } from '../ui/dialogs.ts';
import { FormDialog } from '../ui/FormDialog.tsx';
import { ErrorNotice } from '../ui/Notice.tsx';
import { useMessages } from './messages.ts';

interface ExecutorDialogProps {
  task: Task;
  title: string;
  description: string;
  action: string;
  submit: (agent: string) => Promise<unknown>;
}

function ExecutorDialog({ task, submit, ...rest }: ExecutorDialogProps) {
  const { data, error } = useApiQuery('agentList', { project: task.projectId });
  const [agent, setAgent] = useState(task.slots.executor?.agent ?? '');
  const agents = data?.agents ?? [];

  return (
    <FormDialog {...rest} disabled={isAgentRemoved(agents, agent)} submit={() => submit(agent)}>
      <ExecutorSelect agents={agents} value={agent} onChange={setAgent} />
      <ErrorNotice error={error} />
    </FormDialog>
  );
}

export function ReplaceExecutor({ task }: { task: Task }) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  return (
    <ExecutorDialog
      task={task}
      title={tCommon('action.replaceExecutor')}
      description={t('consequence.replaceExecutor', {}, task.planner)}
      action={t('replace')}
      submit={(agent) => api('workspaceTaskReplaceExecutor', { id: task.id, agent })}
    />
  );
}

function SelectExecutor({ task, submit }: Pick<ExecutorDialogProps, 'task' | 'submit'>) {
  const t = useMessages();
  return (
    <ExecutorDialog
      task={task}
      title={t('selectExecutor')}
      description={t('executorRemoved', { agent: task.slots.executor?.agent })}
      action={t('start')}
      submit={submit}
    />
  );
}

export const isExecutorRemovedError = (error: unknown): boolean =>
  error instanceof AppError && error.target?.field?.[0] === 'executor';

/** Asks for an executor in place of the one that was removed from the settings, and passes it to `submit`. */
export const showSelectExecutorDialog = (task: Task, submit: ExecutorDialogProps['submit']) =>
  showDialog(<SelectExecutor task={task} submit={submit} />);
