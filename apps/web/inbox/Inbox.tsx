import { Inbox as InboxIcon, Plus } from 'lucide-react';
import { use, useDeferredValue, useEffect } from 'react';
import { Link } from 'wouter';
import type { Task } from '#protocol/task';
import { useApiQuery } from '../api/queries.ts';
import { useTaskPages, useTasks } from '../api/tasks.ts';
import { useWorkspace } from '../api/workspace.ts';
import { OfflineContext } from '../connection/offline.ts';
import { DemoButton } from '../onboarding/DemoButton.tsx';
import { useShortcutCommands } from '../shell/commands.ts';
import { useMessages as useShellMessages } from '../shell/messages.ts';
import { PageHeader } from '../shell/PageHeader.tsx';
import { USAGE_ROUTE } from '../shell/routes.ts';
import { Button } from '../ui/Button.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { Notice } from '../ui/Notice.tsx';
import { QuotaList } from '../usage/QuotaList.tsx';
import { InboxRow } from './InboxRow.tsx';
import { useMessages } from './messages.ts';
import { useOpenForm } from './openForm.ts';
import { useInboxKeys } from './rowFocus.ts';
import { groupBySection, isInInbox, isRecentClosedResult, sectionNames, type SectionName } from './sections.ts';
import './inbox.css';

/** The rows that are rendered in the first frame. They fill a tall window, and the rest follow. */
const INITIAL_ROW_COUNT = 20;

/** How many of the newest closed Tasks are fetched for their results. */
const CLOSED_TASK_COUNT = 50;

const keyHints = [
  ['J K', 'move'],
  ['Enter', 'open'],
  ['A', 'act'],
  ['R', 'reply'],
] as const;

function NewTaskButton({ variant }: { variant?: 'primary' }) {
  const command = useShortcutCommands().find(({ shortcut }) => shortcut === 'newTask');
  return (
    command && (
      <Button variant={variant} size={variant ? 'normal' : 'small'} icon={Plus} onClick={command.run}>
        {command.label}
      </Button>
    )
  );
}

function Quotas() {
  const quotas = useApiQuery('quotaList', {}).data?.quotas ?? [];
  return (
    quotas.some(({ windows }) => windows.length > 0) && (
      <Link className="inbox-quotas" href={USAGE_ROUTE}>
        <QuotaList quotas={quotas} />
      </Link>
    )
  );
}

function InboxSection({ name, tasks = [], rowCount }: { name: SectionName; tasks?: Task[]; rowCount: number }) {
  const t = useMessages();
  const isPartial = useWorkspace(({ machines }) => machines.some(({ status }) => status === 'unreachable'));
  if (tasks.length === 0 && name !== 'needsUser') return null;

  return (
    <section aria-label={t(`section.${name}`)}>
      <h2>
        {t(`section.${name}`)} <span className="muted">{tasks.length}</span>
      </h2>
      {tasks.length === 0 ? (
        <p className="inbox-clear muted">{t(isPartial ? 'nothingReachableNeedsUser' : 'nothingNeedsUser')}</p>
      ) : (
        <ul className="rows">
          {tasks.slice(0, rowCount).map((task) => (
            <InboxRow key={task.id} task={task} />
          ))}
        </ul>
      )}
    </section>
  );
}

/** The open Tasks and the recent results of every Project, by what they need. A row reads only its Task's JSON. */
export function Inbox() {
  const t = useMessages();
  const tShell = useShellMessages();
  const isOffline = use(OfflineContext);
  const tasks = useTasks((task) => isInInbox(task) || isRecentClosedResult(task));
  const sections = groupBySection(tasks);
  const maxRowCount = useDeferredValue(Infinity, INITIAL_ROW_COUNT);
  const countRowsBefore = (index: number) =>
    sectionNames.slice(0, index).flatMap((name) => sections[name] ?? []).length;
  // The stream starts with the open Tasks only.
  useTaskPages({ show: 'closed', limit: CLOSED_TASK_COUNT });
  useInboxKeys();
  useEffect(() => () => useOpenForm.setState(null, true), []);

  return (
    <>
      <PageHeader className="inbox-header">
        <h1 className="grow">{tShell('inbox')}</h1>
        <Quotas />
        {tasks.length > 0 && <NewTaskButton />}
      </PageHeader>
      {tasks.length === 0 ? (
        <EmptyState icon={InboxIcon} title={t('empty')} text={t('emptyText')}>
          <NewTaskButton variant="primary" />
          <DemoButton />
        </EmptyState>
      ) : (
        <div className="pane-body">
          <div className="inbox stack" data-offline={isOffline}>
            {isOffline && <Notice tone="warning">{t('offline')}</Notice>}
            {sectionNames.map((name, index) => (
              <InboxSection
                key={name}
                name={name}
                tasks={sections[name]}
                rowCount={Math.max(maxRowCount - countRowsBefore(index), 0)}
              />
            ))}
            <p className="inbox-keys row hint">
              {keyHints.map(([keys, name]) => (
                <span key={name}>
                  <kbd>{keys}</kbd> {t(`keys.${name}`)}
                </span>
              ))}
            </p>
          </div>
        </div>
      )}
    </>
  );
}
