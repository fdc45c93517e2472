import { ExternalLink, Play, CircleStop, SquareTerminal } from 'lucide-react';
import { navigate } from 'wouter/use-browser-location';
import { isOpen } from '#machines/selectors/derived-state';
import type { Task } from '#protocol/task';
import { useWorkspace } from '../api/workspace.ts';
import { getTaskRoute } from '../shell/routes.ts';
import { focusSide, useView } from '../shell/view.ts';
import { IconButton } from '../ui/Button.tsx';
import type { Command } from '../ui/Menu.tsx';
import { isRunActive, openShell, selectTab, showShells, toggleRun, useSelectedTab } from './actions.ts';
import { useMessages } from './messages.ts';
import './shells.css';

export const useRunCommand = ({ projectId }: Task): string | null =>
  useWorkspace(({ projects }) => projects.find(({ id }) => id === projectId)?.run ?? null);

export function hideShells(task: Task): void {
  selectTab(task, undefined);
  focusSide(useView.getState().side);
}

/** The Task's port on the server's machine, while the run command runs. */
export function RunLink({ task }: { task: Task }) {
  const t = useMessages();
  if (!task.run?.url) return null;
  const url = new URL(task.run.url);
  if (!['127.0.0.1', '[::1]'].includes(location.hostname)) url.hostname = location.hostname;
  return (
    <a
      className="run-link"
      href={url.href}
      target="_blank"
      rel="noreferrer"
      title={t('openLink', { address: url.host })}
    >
      <span className="truncate">{url.host}</span>
      <ExternalLink />
    </a>
  );
}

/** The buttons in the Task's header. */
export function ShellTools({ task }: { task: Task }) {
  const t = useMessages();
  const isShown = useSelectedTab(task) !== undefined;
  const hasRunCommand = useRunCommand(task) !== null;
  const isActive = isRunActive(task);
  if (!isOpen(task)) return null;
  return (
    <>
      {(hasRunCommand || isActive) && (
        <IconButton
          className="run-toggle"
          icon={isActive ? CircleStop : Play}
          label={t(isActive ? 'stopRun' : 'startRun')}
          onClick={() => toggleRun(task)}
        />
      )}
      <IconButton
        icon={SquareTerminal}
        label={t('shells')}
        aria-pressed={isShown}
        onClick={() => (isShown ? hideShells(task) : showShells(task))}
      />
    </>
  );
}

/** The commands for the Task's menus and the palette. */
export function useShellCommands(): (task: Task) => (Command | false)[] {
  const t = useMessages();
  const projects = useWorkspace((workspace) => workspace.projects);
  return (task) => {
    if (!isOpen(task)) return [];
    const isActive = isRunActive(task);
    const hasRunCommand = projects.some(({ id, run }) => id === task.projectId && run !== null);
    const withTaskShown = (action: (task: Task) => void) => () => {
      if (location.pathname !== getTaskRoute(task.id)) navigate(getTaskRoute(task.id));
      action(task);
    };
    return [
      { label: t('newShell'), icon: SquareTerminal, run: withTaskShown(openShell) },
      (hasRunCommand || isActive) && {
        label: t(isActive ? 'stopRun' : 'startRun'),
        icon: isActive ? CircleStop : Play,
        run: withTaskShown(toggleRun),
      },
    ];
  };
}
