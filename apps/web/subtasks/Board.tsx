/** Each subtask's status, diff, check and tokens, and the user's decisions on it. */
import { Check, CircleSlash, FileDiff, RotateCcw } from 'lucide-react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import { isOpen } from '#machines/selectors/derived-state';
import { AppError } from '#protocol/errors';
import type { Subtask, Task } from '#protocol/task';
import { useTask } from '../api/tasks.ts';
import { useBlockerMessage, useErrorMessage } from '../i18n/catalog-messages.ts';
import { useCommonMessages } from '../i18n/messages.ts';
import { getMainBlocker } from '../inbox/sections.ts';
import { TaskFigures } from '../inbox/TaskFigures.tsx';
import { DecisionDialog, type Decision } from '../review/Verdicts.tsx';
import { getTaskRoute } from '../shell/routes.ts';
import { openPanel } from '../shell/view.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { showDialog } from '../ui/dialogs.ts';
import { taskStyles } from '../ui/statusStyles.ts';
import { UndoButton } from '../undo/UndoButton.tsx';
import { useMessages } from './messages.ts';
import { RepairDialog } from './RepairDialog.tsx';
import { isSubtaskOpen } from './status.ts';
import { SubtaskBadge } from './SubtaskBadge.tsx';

interface SubtaskProps {
  parent: Task;
  subtask: Subtask;
}

function Decisions({ parent, subtask: { status, round } }: SubtaskProps) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const decide = (decision: Decision) =>
    showDialog(<DecisionDialog id={parent.id} round={round} decision={decision} />);

  return (
    <>
      {status === 'reported' && (
        <>
          <Button size="small" icon={RotateCcw} onClick={() => decide('requestChanges')}>
            {tCommon('action.requestChanges')}
          </Button>
          <Button size="small" icon={Check} onClick={() => decide('approve')}>
            {tCommon('action.approve')}
          </Button>
        </>
      )}
      {status === 'rejected' && (
        <>
          <Button
            size="small"
            icon={RotateCcw}
            onClick={() => showDialog(<RepairDialog id={parent.id} round={round} />)}
          >
            {t('repair.action')}
          </Button>
          <Button size="small" icon={Check} onClick={() => decide('approve')}>
            {t('integrateAgain')}
          </Button>
        </>
      )}
      <IconButton size="small" icon={CircleSlash} label={t('cancel')} onClick={() => decide('cancel')} />
    </>
  );
}

function BoardRow({ parent, subtask }: SubtaskProps) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const formatBlocker = useBlockerMessage();
  const formatError = useErrorMessage();
  const { id, name, title, status, failure } = subtask;
  // A closed child is not pushed, and is fetched once.
  const { task: child } = useTask(id, {
    enabled: status === 'integrated' || status === 'cancelled' || !isOpen(parent),
  });
  const blocker = child && isSubtaskOpen(subtask) && getMainBlocker(child);

  function showRounds() {
    navigate(getTaskRoute(id));
    openPanel('rounds');
  }

  return (
    <li className="subtask-row" aria-label={title}>
      <SubtaskBadge subtask={subtask} {...(isSubtaskOpen(subtask) && !isOpen(parent) && taskStyles.CLOSED)} />
      <div className="subtask-summary">
        <h3 className="truncate">{child ? <Link href={getTaskRoute(id)}>{title}</Link> : title}</h3>
        <p className="subtask-figures hint">
          <span>
            {name} · {child?.slots.executor?.label ?? subtask.executor}
          </span>
          {/* The check that a rejected subtask passed alone says nothing about the merged tree. */}
          {child && <TaskFigures task={failure ? { ...child, round: null } : child} />}
        </p>
      </div>
      <div className="subtask-actions row">
        {blocker && (blocker.remedy === 'answer' || blocker.remedy === 'accept') && isOpen(parent) && (
          <Button size="small" onClick={showRounds}>
            {tCommon(`action.${blocker.remedy}`)}
          </Button>
        )}
        {status === 'integrated' && <UndoButton task={parent} round={{ id: subtask.round, undone: subtask.undone }} />}
        {isOpen(parent) && isSubtaskOpen(subtask) && <Decisions parent={parent} subtask={subtask} />}
        {child && <IconButton size="small" icon={FileDiff} label={t('showRounds')} onClick={showRounds} />}
      </div>
      {blocker && blocker.code !== 'ready' && isOpen(parent) && (
        <p className="subtask-detail">
          {formatBlocker({ ...child, planner: parent.planner }, blocker).reason}{' '}
          <span className="muted">{child.round?.question}</span>
        </p>
      )}
      {failure && (
        <div className="subtask-detail field">
          <p>{formatError(new AppError(failure.code, undefined, parent.planner))}</p>
          {failure.detail && (
            <pre className="excerpt prose" tabIndex={0}>
              {failure.detail}
            </pre>
          )}
        </div>
      )}
    </li>
  );
}

export function Board({ parent }: { parent: Task }) {
  return (
    <div className="subtask-board">
      <ul className="rows">
        {parent.subtasks.map((subtask) => (
          <BoardRow key={subtask.id} parent={parent} subtask={subtask} />
        ))}
      </ul>
    </div>
  );
}
