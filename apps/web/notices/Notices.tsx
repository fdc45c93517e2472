import { CircleAlert, X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { isActive } from '#machines/selectors/derived-state';
import { AppError } from '#protocol/errors';
import type { Task } from '#protocol/task';
import { useOperation } from '../api/queries.ts';
import { useTasks } from '../api/tasks.ts';
import { useWorkspace } from '../api/workspace.ts';
import { useErrorMessage } from '../i18n/catalog-messages.ts';
import { Mark } from '../ui/Badge.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { closeDialog, showDialog } from '../ui/dialogs.ts';
import { Orphans } from './Orphans.tsx';
import { useMessages } from './messages.ts';
import './notices.css';

function Banner({ text, children }: { text: string; children?: ReactNode }) {
  return (
    <div className="strip row" role="status">
      <Mark tone="warning" icon={CircleAlert} />
      <p className="grow">{text}</p>
      {children}
    </div>
  );
}

/** True for every open Task after a reboot. */
const hasLostBothTerminals = (task: Task) =>
  isActive(task) &&
  !task.unreachable &&
  task.recovery === 'reopen' &&
  Object.values(task.slots).every(({ state }) => state === 'EXITED');

function ReopenAll() {
  const t = useMessages();
  const formatError = useErrorMessage();
  const tasks = useTasks(hasLostBothTerminals);
  const reopenAll = useOperation('workspaceTaskResumeAll');
  if (tasks.length === 0) return null;

  const reasons = tasks.flatMap((task) => {
    const refused = reopenAll.data?.refused.find(({ id }) => id === task.id);
    return refused
      ? t('aboutTask', { title: task.title, text: formatError(new AppError(refused.code, undefined, task.planner)) })
      : [];
  });
  return (
    <Banner text={[t('lostTerminals', { count: tasks.length }), ...reasons].join('\n')}>
      <Button variant="primary" size="small" busy={reopenAll.isPending} onClick={() => reopenAll.mutate({})}>
        {t('reopenAll')}
      </Button>
    </Banner>
  );
}

/** Banners that apply to the whole workspace rather than one Task. */
export function Notices() {
  const t = useMessages();
  const formatError = useErrorMessage();
  const server = useWorkspace((workspace) => workspace.server);
  const [unreadableSeen, setUnreadableSeen] = useState(false);
  if (!server) return null;

  const unreadable = server.unreadable.map(({ title }) =>
    t('aboutTask', { title, text: formatError(new AppError('TASK_UNREADABLE')) }),
  );
  const orphans = (
    <Dialog wide title={t('orphansTitle')} description={t('orphansText')} onClose={closeDialog}>
      <Orphans />
    </Dialog>
  );

  return (
    <>
      {server.host.state === 'incompatible' && <Banner text={formatError(new AppError('HOST_INCOMPATIBLE'))} />}
      {server.host.state === 'unresponsive' && (
        <Banner
          text={formatError(new AppError('HOST_UNRESPONSIVE')).replace('PID', String(server.host.pid ?? 'PID'))}
        />
      )}
      {server.stalled && <Banner text={t('stalled')} />}
      {server.orphans.length > 0 && (
        <Banner text={t('orphans', { count: server.orphans.length })}>
          <Button size="small" onClick={() => showDialog(orphans)}>
            {t('look')}
          </Button>
        </Banner>
      )}
      {unreadable.length > 0 && !unreadableSeen && (
        <Banner text={unreadable.join('\n')}>
          <IconButton icon={X} size="small" label={t('hide')} onClick={() => setUnreadableSeen(true)} />
        </Banner>
      )}
      <ReopenAll />
    </>
  );
}
