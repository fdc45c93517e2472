import {
  Archive,
  ArchiveRestore,
  ArrowLeftRight,
  BellRing,
  GitFork,
  GitPullRequest,
  Hand,
  MessageSquare,
  Pause,
  Pencil,
  Play,
  Power,
  RotateCw,
  Send,
  StepForward,
  Trash2,
  Undo2,
  type LucideIcon,
} from 'lucide-react';
import { isActive } from '#machines/selectors/derived-state';
import type { ActionName } from '#machines/user-actions';
import { slotsByMode } from '#machines/vocabulary';
import type { Task } from '#protocol/task';
import { useWorkspace } from '../api/workspace.ts';
import { useMessages as useExchangeMessages } from '../exchange/messages.ts';
import { showPullRequestDialog } from '../finish/dialogs.tsx';
import { useMessages as useFinishMessages } from '../finish/messages.ts';
import { getReopenLabelKey, useCommonMessages } from '../i18n/messages.ts';
import { useShellCommands } from '../shells/ShellTools.tsx';
import { SendCustomPrompt } from '../slots/SendCustomPrompt.tsx';
import { showDialog } from '../ui/dialogs.ts';
import type { Command } from '../ui/Menu.tsx';
import { performAction } from './actions.tsx';
import { RenameDialog } from './dialogs.tsx';
import { useMessages } from './messages.ts';

/** The commands that the chart currently allows on a Task, grouped for its menus and the palette. */
export function useTaskCommands(): (task: Task) => (Command | false)[][] {
  const t = useMessages();
  const tFinish = useFinishMessages();
  const listShellCommands = useShellCommands();
  const tCommon = useCommonMessages();
  const tExchange = useExchangeMessages();
  const projects = useWorkspace((workspace) => workspace.projects);

  return (task) => {
    if (task.unreachable) return [];
    const createCommand = (
      action: ActionName,
      icon: LucideIcon,
      isAvailable = task.actions[action].allowed,
    ): Command | false =>
      isAvailable && {
        label: tCommon(`action.${action}`, {}, task.planner),
        icon,
        danger: action === 'close' || action === 'delete',
        run: () => performAction(task, action),
      };
    const reopen = task.recovery !== null && {
      label: tCommon(getReopenLabelKey(task)),
      icon: Play,
      run: () => performAction(task, 'reopen'),
    };

    // The Task's setting has no effect while its Project's is on.
    const approval = task.actions.setApproval.allowed &&
      !projects.find(({ id }) => id === task.projectId)?.approveRounds && {
        label: tExchange(task.approveRounds ? 'stopApproving' : 'approveRounds'),
        icon: Hand,
        run: () => performAction(task, 'setApproval'),
      };

    const prompts = slotsByMode[task.mode]
      .filter((slot) => task.slots[slot]?.promptWaiting)
      .map((slot) => ({
        label: t('sendPrompt', { slot: tCommon(`slot.${slot}`) }),
        icon: Send,
        run: () => showDialog(<SendCustomPrompt task={task} slot={slot} />),
      }));

    return [
      prompts,
      [
        reopen,
        createCommand('return', Undo2),
        createCommand('handOver', GitFork),
        createCommand('continue', StepForward),
        createCommand('restartEnded', RotateCw),
        createCommand('restart', RotateCw),
        createCommand('replaceExecutor', ArrowLeftRight),
      ],
      [
        createCommand('say', MessageSquare),
        createCommand('tell', BellRing),
        createCommand('nudge', BellRing),
        createCommand('retry', RotateCw),
        task.paused ? createCommand('unpause', Play) : createCommand('pause', Pause),
        approval,
      ],
      listShellCommands(task),
      [
        !task.parentId && {
          label: tFinish(task.pullRequest?.state === 'open' ? 'pullRequest.update' : 'pullRequest.create'),
          icon: GitPullRequest,
          run: () => showPullRequestDialog(task),
        },
      ],
      [
        { label: t('rename'), icon: Pencil, run: () => showDialog(<RenameDialog task={task} />) },
        createCommand('archive', Archive),
        createCommand('unarchive', ArchiveRestore),
      ],
      // Delete is offered even when a worktree blocks it, and then begins with its removal.
      task.parentId
        ? []
        : [createCommand('close', Power, isActive(task)), createCommand('delete', Trash2, task.state === 'ARCHIVED')],
    ];
  };
}
