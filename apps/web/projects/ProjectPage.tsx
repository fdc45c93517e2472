import { Ellipsis, FolderX, Plus, Power } from 'lucide-react';
import { navigate } from 'wouter/use-browser-location';
import { MissingPlanner } from '../agents/MissingPlanner.tsx';
import { useIsUnreachable, useProject } from '../api/workspace.ts';
import { UnreachableMachine } from '../remotes/UnreachableMachine.tsx';
import { PageHeader } from '../shell/PageHeader.tsx';
import { getProjectRoute } from '../shell/routes.ts';
import { Badge } from '../ui/Badge.tsx';
import { ErrorBoundary } from '../ui/ErrorBoundary.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { Menu } from '../ui/Menu.tsx';
import { Notice } from '../ui/Notice.tsx';
import { createLazyComponent } from '../ui/lazyComponent.tsx';
import { Tabs } from '../ui/Tabs.tsx';
import { startAddProject } from './AddProject.tsx';
import { useProjectCommands } from './commands.tsx';
import { ProjectTasks } from './ProjectTasks.tsx';
import { useMessages } from './messages.ts';
import { getProjectLabel } from './projectLabel.ts';

const ProjectSettings = createLazyComponent(async () => (await import('./ProjectSettings.tsx')).ProjectSettings);

const tabs = ['tasks', 'archived', 'settings'] as const;

export function ProjectPage({ id, tab: requestedTab }: { id: string; tab: string | undefined }) {
  const t = useMessages();
  const project = useProject(id);
  const { newTask, relocate, closeAll, groups } = useProjectCommands(project);
  const isUnreachable = useIsUnreachable(project?.machine);
  const tab = tabs.find((each) => each === requestedTab) ?? 'tasks';

  if (!project) {
    return (
      <>
        <PageHeader />
        <EmptyState icon={FolderX} title={t('notFound')} text={t('notFoundText')}>
          <Button onClick={startAddProject}>{t('add')}</Button>
        </EmptyState>
      </>
    );
  }

  return (
    <>
      <PageHeader>
        <h1 className="truncate">{getProjectLabel(project)}</h1>
        {!project.available && (
          <Badge tone="warning" icon={FolderX}>
            {t('unavailable')}
          </Badge>
        )}
        <span className="grow truncate hint" title={project.path}>
          {project.path}
        </span>
        <div className="page-tools">
          {newTask && (
            <Button size="small" icon={Plus} onClick={newTask.run}>
              {newTask.label}
            </Button>
          )}
          {!isUnreachable && (
            <Menu groups={groups}>
              <IconButton icon={Ellipsis} label={t('actionsOf', { name: project.name })} />
            </Menu>
          )}
          {closeAll && <IconButton icon={Power} tone="danger" label={closeAll.label} onClick={closeAll.run} />}
        </div>
      </PageHeader>
      <Tabs
        label={t('views')}
        tabs={tabs.map((value) => ({ value, label: t(`tab.${value}`) }))}
        value={tab}
        onChange={(chosen) => navigate(getProjectRoute(id, chosen === 'tasks' ? undefined : chosen))}
      >
        <div className="project-body">
          <div className="page-column">
            {isUnreachable && project.machine ? (
              <UnreachableMachine name={project.machine} />
            ) : project.available ? (
              tab === 'tasks' && <MissingPlanner project={id} withDemo />
            ) : (
              <Notice tone="warning">
                <div className="stack">
                  <p>{t('vanished', { path: project.path })}</p>
                  {relocate && (
                    <div className="row">
                      <Button size="small" icon={relocate.icon} onClick={relocate.run}>
                        {relocate.label}
                      </Button>
                    </div>
                  )}
                </div>
              </Notice>
            )}
          </div>
          <ErrorBoundary>
            {tab === 'settings' ? (
              !isUnreachable && <ProjectSettings project={project} />
            ) : (
              <ProjectTasks project={project} archived={tab === 'archived'} />
            )}
          </ErrorBoundary>
        </div>
      </Tabs>
    </>
  );
}
