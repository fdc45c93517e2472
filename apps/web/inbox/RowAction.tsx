/** The one action that helps a Task, and the button for a reply. */
import { PencilLine, Reply } from 'lucide-react';
import { Link } from 'wouter';
import type { Remedy as RemedyName } from '#machines/user-actions';
import type { Task } from '#protocol/task';
import { PullRequestButton } from '../finish/PullRequestButton.tsx';
import { useCommonMessages } from '../i18n/messages.ts';
import { getTaskRoute } from '../shell/routes.ts';
import { focusTerminal } from '../shell/view.ts';
import { performAction } from '../task/actions.tsx';
import { Reopen } from '../task/Remedy.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { useMessages } from './messages.ts';
import { openForm } from './openForm.ts';
import { useAnswerDraft, useReplyDraft } from './RowForms.tsx';
import { getMainBlocker } from './sections.ts';

/** The remedies that a user can choose without looking at a terminal. */
const directRemedies = [
  'restart',
  'return',
  'tell',
  'nudge',
  'retry',
  'unpause',
  'replaceExecutor',
] as const satisfies RemedyName[];

type RowActionName =
  | (typeof directRemedies)[number]
  | 'accept'
  | 'answer'
  | 'archive'
  | 'close'
  | 'open'
  | 'pullRequest'
  | 'reopen'
  | 'reply';

function selectRowAction(task: Task): RowActionName | null {
  const { phase, round, result, actions } = task;
  const { remedy } = getMainBlocker(task);
  if (phase === 'closed') return task.pullRequest || task.merged ? 'archive' : 'open';
  if (remedy === 'accept' && actions.accept.allowed) return 'accept';
  if (remedy === 'answer' && round?.question) return 'answer';
  if (remedy === 'reopen' && task.recovery) return 'reopen';

  switch (phase) {
    case 'blocked':
    case 'limited':
      return directRemedies.find((name) => name === remedy && actions[name].allowed) ?? 'open';
    case 'waiting':
      return actions.say.allowed ? 'reply' : 'open';
    case 'finished':
      if (task.merged || task.pullRequest?.state === 'merged') return 'close';
      return (result?.check ?? 'passed') !== 'passed' && actions.say.allowed ? 'reply' : 'pullRequest';
    default:
      return null;
  }
}

function ReplyButton({ task, isIconOnly = false }: { task: Task; isIconOnly?: boolean }) {
  const t = useMessages();
  const hasDraft = useReplyDraft(task.id).text !== '';
  const label = t(hasDraft ? 'editDraft' : 'reply');
  const props = { size: 'small', 'data-reply': true, onClick: () => openForm(task, { type: 'reply' }) } as const;

  return isIconOnly ? (
    <IconButton {...props} icon={hasDraft ? PencilLine : Reply} label={label} data-draft={hasDraft} />
  ) : (
    <Button {...props} icon={hasDraft ? PencilLine : Reply}>
      {label}
    </Button>
  );
}

function AnswerButton({ task, round }: { task: Task; round: NonNullable<Task['round']> }) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const { id, questionCount: questionNumber, question } = round;
  const hasDraft = useAnswerDraft(task.id, id, questionNumber).text !== '';

  return (
    <Button
      size="small"
      icon={hasDraft ? PencilLine : Reply}
      onClick={() => openForm(task, { type: 'answer', round: id, questionNumber, question: question ?? '' })}
    >
      {hasDraft ? t('editDraft') : tCommon('action.answer')}
    </Button>
  );
}

function ActionButton({ task, action }: { task: Task; action: RowActionName }) {
  const t = useMessages();
  const tCommon = useCommonMessages();

  switch (action) {
    case 'reply':
      return <ReplyButton task={task} />;
    case 'answer':
      return task.round && <AnswerButton task={task} round={task.round} />;
    case 'reopen':
      return <Reopen task={task} />;
    case 'pullRequest':
      return <PullRequestButton task={task} />;
    case 'open': {
      const { slot } = getMainBlocker(task);
      return (
        <Link
          className="button"
          data-variant="secondary"
          data-size="small"
          href={getTaskRoute(task.id)}
          onClick={() => slot && focusTerminal(slot)}
        >
          {t('open')}
        </Link>
      );
    }
    default:
      return (
        <Button
          size="small"
          onClick={() => (action === 'accept' ? openForm(task, { type: 'approval' }) : performAction(task, action))}
        >
          {tCommon(`action.${action}`, {}, task.planner)}
        </Button>
      );
  }
}

export function RowActions({ task }: { task: Task }) {
  const action = selectRowAction(task);
  return (
    <div className="inbox-actions row">
      {action !== 'reply' && task.phase !== 'blocked' && task.actions.say.allowed && (
        <ReplyButton task={task} isIconOnly />
      )}
      {action && (
        <span className="inbox-action">
          <ActionButton task={task} action={action} />
        </span>
      )}
    </div>
  );
}
