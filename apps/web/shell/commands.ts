import { BellRing, Columns2, Inbox, Maximize2, PanelLeft, PanelRight, Plus } from 'lucide-react';
import { navigate } from 'wouter/use-browser-location';
import type { Task } from '#protocol/task';
import { compareNewestFirst } from '../api/tasks.ts';
import { isUnreachable, useWorkspace } from '../api/workspace.ts';
import { useMarkedTasks } from '../attention/attention.ts';
import { startNewTask } from '../creation/startNewTask.tsx';
import { findAskingSlot } from '../slots/askingSlot.ts';
import type { Command } from '../ui/Menu.tsx';
import { getTaskRoute, INBOX_ROUTE } from './routes.ts';
import type { Shortcut } from './shortcuts.ts';
import { useMessages } from './messages.ts';
import { useRouteEntities } from './useRouteEntities.ts';
import { focusSide, focusTerminal, toggleMaximised, togglePanel, toggleSidebar, useView } from './view.ts';

type ShortcutCommand = Command & { shortcut: Shortcut };

/** Terminals consume Tab, so this moves the focus: it shows and focuses the region, or hides it if it has the focus. */
function toggleRegionFocus(regionSelector: string, focusSelector: string, toggle: () => void) {
  const hasFocus = Boolean(document.activeElement?.closest(regionSelector));
  if (hasFocus || !document.querySelector(regionSelector)) toggle();
  if (hasFocus) focusSide(useView.getState().side);
  else requestAnimationFrame(() => document.querySelector<HTMLElement>(`${regionSelector} ${focusSelector}`)?.focus());
}

function openMarkedTask(task: Task) {
  navigate(getTaskRoute(task.id));
  const slot = findAskingSlot(task);
  if (slot) focusTerminal(slot);
}

/** The shortcut commands that are currently available. */
export function useShortcutCommands(): ShortcutCommand[] {
  const t = useMessages();
  const { task, project } = useRouteEntities();
  const targetProject = useWorkspace(({ projects, machines }) =>
    [project, ...projects].find((each) => each?.available && !isUnreachable(machines, each.machine)),
  );
  const marked = useMarkedTasks();
  const next = marked.find((other) => task && compareNewestFirst(task, other) < 0) ?? marked[0];

  const createCommand = (shortcut: Shortcut, icon: Command['icon'], run: () => void) => ({
    shortcut,
    icon,
    run,
    label: t(`shortcut.${shortcut}`),
  });

  return [
    targetProject && createCommand('newTask', Plus, () => startNewTask(targetProject.id)),
    next && createCommand('nextMarked', BellRing, () => openMarkedTask(next)),
    createCommand('inbox', Inbox, () => navigate(INBOX_ROUTE)),
    task && createCommand('otherTerminal', Columns2, () => focusSide(useView.getState().side === 0 ? 1 : 0)),
    task && createCommand('focusMode', Maximize2, () => toggleMaximised('terminal')),
    task &&
      createCommand('panel', PanelRight, () => toggleRegionFocus('.side-panel', '[aria-selected="true"]', togglePanel)),
    createCommand('sidebar', PanelLeft, () => toggleRegionFocus('.sidebar', 'input', toggleSidebar)),
  ].filter((each) => each !== undefined);
}
