import { useEffect, useEffectEvent } from 'react';
import { navigate } from 'wouter/use-browser-location';
import type { Task } from '#protocol/task';
import { listNotifications } from '#shared/notifications';
import { useWorkspace } from '../api/workspace.ts';
import { useBlockerMessage } from '../i18n/catalog-messages.ts';
import { useCommonMessages } from '../i18n/messages.ts';
import { getTaskRoute } from '../shell/routes.ts';
import { usePreferences } from '../shell/preferences.ts';
import { useRouteEntities } from '../shell/useRouteEntities.ts';
import { markSeen, getOutcome, useMarkedTasks } from './attention.ts';
import { useMessages } from './messages.ts';

function showNotification(task: Task, body: string) {
  // `tag` deduplicates the notifications of several tabs.
  const notification = new Notification(task.title, { body, tag: `${task.id} ${task.version}` });
  notification.onclick = () => {
    focus();
    navigate(getTaskRoute(task.id));
    notification.close();
  };
}

/** Chrome on Android grants the permission, and then lets only a service worker notify. */
export const canNotify = () =>
  'Notification' in window && Notification.permission === 'granted' && !navigator.userAgent.includes('Android');

/** Shows the count of marked Tasks in the document title, and sends browser notifications if they are enabled. */
export function Announcer() {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const formatBlocker = useBlockerMessage();
  const { task: routeTask, project } = useRouteEntities();
  const markedCount = useMarkedTasks().length;

  useEffect(() => {
    const title = [routeTask?.title ?? project?.name, 'Tandem'].filter(Boolean).join(' · ');
    document.title = markedCount > 0 ? `(${markedCount}) ${title}` : title;
  }, [markedCount, routeTask?.title, project?.name]);

  useEffect(() => {
    if (!routeTask || !getOutcome(routeTask)) return;
    const markSeenIfFocused = () => document.hasFocus() && markSeen(routeTask);
    markSeenIfFocused();
    addEventListener('focus', markSeenIfFocused);
    return () => removeEventListener('focus', markSeenIfFocused);
  }, [routeTask]);

  const announceChange = useEffectEvent((task: Task, before: Task) => {
    const isViewing = task.id === routeTask?.id && document.hasFocus();
    if (isViewing || !usePreferences.getState().notifications || !canNotify()) return;

    const [notification] = listNotifications(before, task);
    if (notification?.type === 'blocker') showNotification(task, formatBlocker(task, notification.blocker).reason);
    else if (notification) {
      const { result, lastMessage } = task;
      const text = result
        ? [result.title, result.check && tCommon(`check.${result.check}`)].filter(Boolean).join(' · ')
        : (lastMessage ?? '');
      showNotification(task, t(`outcome.${notification.type}`, { text }));
    }
  });

  useEffect(
    () =>
      useWorkspace.subscribe(({ tasks }, previousState) => {
        for (const task of tasks.values()) {
          const before = previousState.tasks.get(task.id);
          if (before && before !== task) announceChange(task, before);
        }
      }),
    [],
  );

  return null;
}
