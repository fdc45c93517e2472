import { Link } from 'wouter';
import type { ListedConversation } from '#protocol/conversations';
import { useApiQuery } from '../api/queries.ts';
import { getTaskRoute } from '../shell/routes.ts';
import { closeDialog } from '../ui/dialogs.ts';
import { ErrorNotice } from '../ui/Notice.tsx';
import { Time } from '../ui/Time.tsx';
import { useMessages } from './messages.ts';
import './conversations.css';

interface ConversationPickerProps {
  project: string;
  /** Lists the Conversations of this Task's working tree. */
  task?: string;
  /** Lists only this planner's. */
  agent?: string;
  /** The chosen UUID. The picker itself never selects one. */
  value: string;
  /** Gets undefined when the chosen row is clicked again. */
  onChange: (conversation: ListedConversation | undefined) => void;
}

/** A Project's earlier Conversations. One that another Task holds links to that Task. */
export function ConversationPicker({ project, task, agent, value, onChange }: ConversationPickerProps) {
  const t = useMessages();
  const { data, error } = useApiQuery('conversationList', { id: project, task, agent });
  const agents = useApiQuery('agentList', { project }).data?.agents;
  if (error) return <ErrorNotice error={error} />;

  function renderRow(conversation: ListedConversation) {
    const { id, title, taskId, taskTitle, subdirectory, updatedAt } = conversation;
    const isChosen = id === value.trim().toLowerCase();
    const details = [
      agents?.find(({ name }) => name === conversation.agent)?.label ?? conversation.agent,
      subdirectory,
      taskId && t('heldBy', { title: taskTitle ?? taskId }),
    ];
    const content = (
      <>
        <span className="truncate">{title ?? t('untitled')}</span>
        <Time at={updatedAt} />
        <span className="hint truncate">{details.filter(Boolean).join(' · ')}</span>
      </>
    );

    return taskId && taskId !== task ? (
      <Link href={getTaskRoute(taskId)} className="conversation-row muted" onClick={closeDialog}>
        {content}
      </Link>
    ) : (
      <button
        type="button"
        className="conversation-row"
        aria-pressed={isChosen}
        onClick={() => onChange(isChosen ? undefined : conversation)}
      >
        {content}
      </button>
    );
  }

  return (
    <ul className="conversation-list" aria-label={t('title')} aria-busy={!data}>
      {data?.conversations.map((conversation) => (
        <li key={conversation.id}>{renderRow(conversation)}</li>
      ))}
      {!data?.conversations.length && <li className="hint">{t(data ? 'empty' : 'loading')}</li>}
    </ul>
  );
}
