import { Archive, FolderInput, FolderMinus, Import, Plus, Power, Settings2 } from 'lucide-react';
import { navigate } from 'wouter/use-browser-location';
import { isActive } from '#machines/selectors/derived-state';
import type { Project } from '#protocol/project';
import { api } from '../api/client.ts';
import { useTasks } from '../api/tasks.ts';
import { useIsUnreachable } from '../api/workspace.ts';
import { startNewTask } from '../creation/startNewTask.tsx';
import { getProjectRoute } from '../shell/routes.ts';
import { showDialog } from '../ui/dialogs.ts';
import { showFailure } from '../ui/toasts.ts';
import { FormDialog } from '../ui/FormDialog.tsx';
import type { Command } from '../ui/Menu.tsx';
import { useMessages } from './messages.ts';
import { getProjectLabel } from './projectLabel.ts';

export const useOpenTasks = (project: Project | undefined) =>
  useTasks((task) => task.projectId === project?.id && !task.parentId && isActive(task));

function CloseAllDialog({ project }: { project: Project }) {
  const t = useMessages();
  const tasks = useOpenTasks(project);

  return (
    <FormDialog
      danger
      title={t('closeAllTitle', { name: getProjectLabel(project) })}
      description={t('closeAllText')}
      action={t('closeAll')}
      submit={() => api('projectCloseAll', { id: project.id })}
    >
      <ul className="project-closing">
        {tasks.map(({ id, title }) => (
          <li key={id}>{title}</li>
        ))}
      </ul>
    </FormDialog>
  );
}

function RemoveProjectDialog({ project }: { project: Project }) {
  const t = useMessages();
  return (
    <FormDialog
      danger
      title={t('removeTitle', { name: getProjectLabel(project) })}
      description={t('removeText')}
      action={t('remove')}
      submit={() => api('projectRemove', { id: project.id })}
      onDone={() => location.pathname.startsWith(getProjectRoute(project.id)) && navigate('/')}
    />
  );
}

/** A Project's commands. `newTask`, `relocate` and `closeAll` also have their own buttons. */
export function useProjectCommands(project: Project | undefined) {
  const t = useMessages();
  const hasOpenTasks = useOpenTasks(project).length > 0;
  const isUnreachable = useIsUnreachable(project?.machine);
  if (!project || isUnreachable) return { newTask: false, relocate: false, closeAll: false, groups: [] } as const;

  const newTask: Command | false = project.available && {
    label: t('newTask'),
    icon: Plus,
    run: () => startNewTask(project.id),
  };
  const relocate: Command | false = !project.available && {
    label: t('relocate'),
    icon: FolderInput,
    run: () =>
      void import('./RelocateProject.tsx').then(
        ({ RelocateProject }) => showDialog(<RelocateProject project={project} />),
        showFailure,
      ),
  };
  const closeAll: Command | false = hasOpenTasks && {
    label: t('closeAll'),
    icon: Power,
    danger: true,
    run: () => showDialog(<CloseAllDialog project={project} />),
  };
  const groups: (Command | false)[][] = [
    [
      newTask,
      relocate,
      { label: t('archivedTasks'), icon: Archive, run: () => navigate(getProjectRoute(project.id, 'archived')) },
      { label: t('projectSettings'), icon: Settings2, run: () => navigate(getProjectRoute(project.id, 'settings')) },
      project.available && {
        label: t('import'),
        icon: Import,
        run: () =>
          void import('../onboarding/ImportDialog.tsx').then(
            ({ ImportDialog }) => showDialog(<ImportDialog project={project} />),
            showFailure,
          ),
      },
    ],
    [
      closeAll,
      {
        label: t('remove'),
        icon: FolderMinus,
        danger: true,
        run: () => showDialog(<RemoveProjectDialog project={project} />),
      },
    ],
  ];
  return { newTask, relocate, closeAll, groups };
}
