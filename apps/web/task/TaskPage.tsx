import { SearchX } from 'lucide-react';
import { Group, Panel, Separator, usePanelRef } from 'react-resizable-panels';
import { Redirect } from 'wouter';
import { AppError } from '#protocol/errors';
import type { Task } from '#protocol/task';
import { useTask } from '../api/tasks.ts';
import { useErrorMessage } from '../i18n/catalog-messages.ts';
import { SidePanel } from '../panel/SidePanel.tsx';
import { UnreachableTask } from '../remotes/UnreachableMachine.tsx';
import { PageHeader } from '../shell/PageHeader.tsx';
import { getTaskRoute } from '../shell/routes.ts';
import { setPreferences, usePreferences } from '../shell/preferences.ts';
import { usePanelShown, useNarrow, useView } from '../shell/view.ts';
import { ShellLayout } from '../shells/ShellLayout.tsx';
import { useSubtaskView } from '../subtasks/selectedView.ts';
import { EmptyState, LoadError, Loading } from '../ui/EmptyState.tsx';
import { createLazyComponent } from '../ui/lazyComponent.tsx';
import { TaskHeader } from './TaskHeader.tsx';
import { useMessages } from './messages.ts';
import './task.css';

const SubtasksPanel = createLazyComponent(async () => (await import('../subtasks/SubtasksPanel.tsx')).SubtasksPanel);

/** In pixels: the panel's four tabs fit, and so does a narrow terminal beside it. */
const MIN_PANEL_WIDTH = 350;

function TaskLayout({ task }: { task: Task }) {
  const t = useMessages();
  const narrow = useNarrow();
  const panelShown = usePanelShown();
  const panelMaximised = useView(({ maximised }) => maximised === 'panel');
  const isCoveredByPanel = panelShown && panelMaximised;
  const subtasksShown = useSubtaskView(task.id) !== undefined;
  const resizable = usePanelRef();
  const saveWidth = () => resizable.current && setPreferences({ panelWidth: resizable.current.getSize().inPixels });
  const panel = <SidePanel key={task.id} task={task} />;

  return (
    <div className="workbench">
      <Group onLayoutChanged={(_, { isUserInteraction }) => isUserInteraction && saveWidth()}>
        <Panel id="terminals" minSize={narrow ? 0 : MIN_PANEL_WIDTH}>
          <div className="subtasks-layout">
            <ShellLayout task={task} covered={isCoveredByPanel || subtasksShown} />
            {subtasksShown && !isCoveredByPanel && <SubtasksPanel key={task.id} task={task} />}
          </div>
        </Panel>
        {panelShown && !narrow && (
          <>
            <Separator className="divider" aria-label={t('resizePanel')} disabled={panelMaximised} />
            <Panel
              id="side-panel"
              defaultSize={usePreferences.getState().panelWidth}
              minSize={MIN_PANEL_WIDTH}
              groupResizeBehavior="preserve-pixel-size"
              panelRef={resizable}
            >
              {panel}
            </Panel>
          </>
        )}
      </Group>
      {panelShown && narrow && panel}
    </div>
  );
}

export function TaskPage({ id }: { id: string }) {
  const t = useMessages();
  const formatError = useErrorMessage();
  const { task, error, refetch } = useTask(id);

  if (task && task.id !== id) return <Redirect to={getTaskRoute(task.id)} replace />;
  if (task?.unreachable && task.machine) return <UnreachableTask title={task.title} machine={task.machine} />;
  if (task) {
    return (
      <>
        <TaskHeader key={task.id} task={task} />
        <TaskLayout task={task} />
      </>
    );
  }

  const missing = error instanceof AppError && error.code === 'TASK_NOT_FOUND';
  return (
    <>
      <PageHeader />
      {missing ? (
        <EmptyState icon={SearchX} title={t('notFound')} text={formatError(error)} />
      ) : error ? (
        <LoadError error={error} onRetry={refetch} />
      ) : (
        <Loading />
      )}
    </>
  );
}
