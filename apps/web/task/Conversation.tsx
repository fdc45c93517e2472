import { Bookmark, BookmarkCheck, BookmarkX, CircleDashed, Split } from 'lucide-react';
import { navigate } from 'wouter/use-browser-location';
import type { ConversationState } from '#machines/vocabulary';
import type { Task } from '#protocol/task';
import { getTaskRoute } from '../shell/routes.ts';
import { Mark, type StatusStyle } from '../ui/Badge.tsx';
import { Button } from '../ui/Button.tsx';
import { Copyable } from '../ui/Copyable.tsx';
import { Popover } from '../ui/Popover.tsx';
import { useMessages } from './messages.ts';

const statusStyles: Record<ConversationState, StatusStyle> = {
  identifying: { tone: 'neutral', icon: CircleDashed },
  reserved: { tone: 'neutral', icon: Bookmark },
  bound: { tone: 'success', icon: BookmarkCheck },
  unavailable: { tone: 'warning', icon: BookmarkX },
  conflict: { tone: 'danger', icon: Split },
};

/** The state of the Task's Conversation, with a popover for its UUID and resume command. */
export function Conversation({ task }: { task: Task }) {
  const t = useMessages();
  const { id, other, because, otherDirectory, otherTaskId } = task.conversation;
  const abandoned =
    task.conversation.state === 'identifying' && task.slots.planner?.pid === null && task.state !== 'STARTING';
  const state = abandoned ? 'unavailable' : task.conversation.state;
  const label = t(`conversation.${state}`);

  return (
    <Popover
      label={label}
      trigger={
        <Button variant="ghost" size="small" title={label}>
          <Mark {...statusStyles[state]} />
          <span className="task-conversation">{label}</span>
        </Button>
      }
    >
      <div>
        <h2>{label}</h2>
        <p className="muted">
          {because && `${t(`because.${because}`)} `}
          {t(`conversationHint.${state}`)}
        </p>
      </div>
      {id && (
        <div className="field">
          <Copyable text={id} label={t('copyUuid')} />
          {task.planner?.resumeCommand && (
            <Copyable text={`${task.planner.resumeCommand} ${id}`} label={t('copyResume')} />
          )}
        </div>
      )}
      {other && (
        <div className="field">
          <h3>{t('otherConversation')}</h3>
          <Copyable text={other} label={t('copyOther')} />
        </div>
      )}
      {otherTaskId && <Button onClick={() => navigate(getTaskRoute(otherTaskId))}>{t('openHolder')}</Button>}
      {otherDirectory && <p className="mono prose">{otherDirectory}</p>}
    </Popover>
  );
}
