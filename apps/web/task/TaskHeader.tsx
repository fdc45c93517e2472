import { Ellipsis, PanelRight, Pause, Power, RotateCw, Server } from 'lucide-react';
import { isActive } from '#machines/selectors/derived-state';
import type { Task } from '#protocol/task';
import { TaskOutcome } from '../finish/TaskOutcome.tsx';
import { useCommonMessages } from '../i18n/messages.ts';
import { PageHeader } from '../shell/PageHeader.tsx';
import { togglePanel, usePanelShown } from '../shell/view.ts';
import { RunLink, ShellTools } from '../shells/ShellTools.tsx';
import { ParentLink, SubtaskStatusBadge, SubtasksToggle } from '../subtasks/HeaderControls.tsx';
import { Badge } from '../ui/Badge.tsx';
import { IconButton } from '../ui/Button.tsx';
import { showDialog } from '../ui/dialogs.ts';
import { getTaskStyle, hasPhaseStatus, taskStyles } from '../ui/statusStyles.ts';
import { Menu } from '../ui/Menu.tsx';
import { TaskUsage } from '../usage/UsagePopover.tsx';
import { performAction } from './actions.tsx';
import { useTaskCommands } from './commands.tsx';
import { Conversation } from './Conversation.tsx';
import { RenameDialog } from './dialogs.tsx';
import { isFirstLaunchFailure, Remedy, Reopen } from './Remedy.tsx';
import { useMessages } from './messages.ts';
import { WhyLine } from './WhyLine.tsx';

export function TaskHeader({ task }: { task: Task }) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const commands = useTaskCommands();
  const panelShown = usePanelShown();

  // The state badge is followed by Reopen, or else by the remedy of a stopped Task.
  const stopped = task.state === 'FAILED' || task.state === 'PARTIAL' || !isActive(task);
  // A planner that failed before it had a Conversation has no UUID for Reopen to ask for.
  const offersReopen = task.recovery !== null && !isFirstLaunchFailure(task.why);
  const remedyInHeader = offersReopen ? task.why.remedy === 'reopen' : stopped;

  return (
    <>
      <PageHeader className="task-header">
        {task.parentId && <ParentLink parentId={task.parentId} />}
        <h1 className="task-title">
          <button
            type="button"
            className="truncate"
            title={t('rename')}
            onClick={() => showDialog(<RenameDialog task={task} />)}
          >
            {task.title}
          </button>
        </h1>
        <div className="task-state row grow">
          <Badge
            {...taskStyles[task.state]}
            {...(hasPhaseStatus(task) && { tone: 'neutral' })}
            role="status"
            aria-label={t('state')}
          >
            {tCommon(`taskState.${task.state}`)}
          </Badge>
          {task.parentId && <SubtaskStatusBadge id={task.id} parentId={task.parentId} />}
          {hasPhaseStatus(task) && !task.parentId && (
            <Badge {...getTaskStyle(task)} role="status" aria-label={t('phase')}>
              {tCommon(`phase.${task.phase}`)}
            </Badge>
          )}
          {offersReopen ? <Reopen task={task} /> : stopped && <Remedy primary task={task} blocker={task.why} />}
          {task.paused && isActive(task) && (
            <Badge tone="warning" icon={Pause}>
              {t('paused')}
            </Badge>
          )}
          {task.machine && <Badge icon={Server}>{task.machine}</Badge>}
          <SubtasksToggle task={task} />
          <TaskOutcome task={task} />
          <RunLink task={task} />
          {task.mode === 'default' && <Conversation task={task} />}
          <TaskUsage task={task} />
        </div>
        <div className="page-tools">
          {task.mode === 'custom' && !stopped && task.actions.restart.allowed && (
            <IconButton
              icon={RotateCw}
              label={tCommon('action.restart')}
              onClick={() => performAction(task, 'restart')}
            />
          )}
          <Menu groups={commands(task)}>
            <IconButton icon={Ellipsis} label={t('actions')} />
          </Menu>
          <ShellTools task={task} />
          <IconButton icon={PanelRight} label={t('sidePanel')} aria-pressed={panelShown} onClick={togglePanel} />
          {isActive(task) && task.actions.close.allowed && (
            <IconButton
              icon={Power}
              tone="danger"
              label={t('closeTask')}
              onClick={() => performAction(task, 'close')}
            />
          )}
        </div>
      </PageHeader>
      <WhyLine task={task} remedyInHeader={remedyInHeader} />
    </>
  );
}
