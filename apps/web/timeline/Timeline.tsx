import {
  Archive,
  ArchiveRestore,
  ArrowLeftRight,
  BadgeCheck,
  Bookmark,
  BookmarkCheck,
  CircleCheck,
  CircleSlash,
  CircleX,
  ClockAlert,
  Clock,
  Hand,
  Keyboard,
  MessageCircleQuestionMark,
  MessageCircleReply,
  Download,
  FlaskConical,
  GitCommitHorizontal,
  GitFork,
  MessageSquare,
  MessageSquareOff,
  MessageSquareShare,
  Pause,
  Pencil,
  Play,
  Plus,
  Power,
  RotateCw,
  Split,
  Undo2,
  Unplug,
  type LucideIcon,
} from 'lucide-react';
import { memo } from 'react';
import type { CheckOutcome, TimelineType } from '#machines/vocabulary';
import { AppError } from '#protocol/errors';
import type { Task, TimelineEvent } from '#protocol/task';
import { usePages } from '../api/queries.ts';
import { useErrorMessage } from '../i18n/catalog-messages.ts';
import { useCauseTranslation } from '../i18n/causes.ts';
import { useCommonMessages } from '../i18n/messages.ts';
import { Mark, type StatusStyle, type Tone } from '../ui/Badge.tsx';
import { LoadError, Loading } from '../ui/EmptyState.tsx';
import { LongText } from '../ui/LongText.tsx';
import { roundStyles } from '../ui/statusStyles.ts';
import { ShowMore } from '../ui/ShowMore.tsx';
import { Time } from '../ui/Time.tsx';
import { useMessages } from './messages.ts';
import './timeline.css';

/** More than fills a tall panel. */
const PAGE_SIZE = 30;

const createStyle = (icon: LucideIcon, tone: Tone = 'neutral'): StatusStyle => ({ icon, tone });

const statusStyles: Record<Exclude<TimelineType, 'round' | 'checked'>, StatusStyle> = {
  created: createStyle(Plus),
  imported: createStyle(Download),
  renamed: createStyle(Pencil),
  closed: createStyle(Power),
  reopened: createStyle(Play),
  restarted: createStyle(RotateCw),
  terminalRestarted: createStyle(RotateCw),
  archived: createStyle(Archive),
  unarchived: createStyle(ArchiveRestore),
  paused: createStyle(Pause, 'warning'),
  unpaused: createStyle(Play),
  executorReplaced: createStyle(ArrowLeftRight),
  launchFailed: createStyle(CircleX, 'danger'),
  exited: createStyle(Unplug),
  markedReady: createStyle(CircleCheck),
  reserved: createStyle(Bookmark),
  bound: createStyle(BookmarkCheck, 'success'),
  conflict: createStyle(Split, 'danger'),
  returned: createStyle(Undo2),
  handedOver: createStyle(GitFork),
  attested: createStyle(BadgeCheck),
  message: createStyle(MessageSquare),
  messageWithdrawn: createStyle(MessageSquareOff, 'warning'),
  messageResent: createStyle(MessageSquareShare),
  roundInterrupted: createStyle(Unplug, 'warning'),
  reportRefused: createStyle(CircleX, 'danger'),
  question: createStyle(MessageCircleQuestionMark, 'accent'),
  answer: createStyle(MessageCircleReply),
  approvalRequested: createStyle(Hand, 'warning'),
  instructionAccepted: createStyle(CircleCheck),
  instructionEdited: createStyle(Pencil),
  approvalEnabled: createStyle(Hand),
  approvalDisabled: createStyle(Play),
  userPromptedExecutor: createStyle(Keyboard),
  userAnsweredDialog: createStyle(Keyboard),
  turnFailed: createStyle(CircleX, 'danger'),
  limitReached: createStyle(Clock, 'warning'),
  finished: createStyle(CircleCheck, 'success'),
  delegated: createStyle(GitFork),
  subtaskCancelled: createStyle(CircleX),
  gitAction: createStyle(GitCommitHorizontal, 'success'),
  gitActionFailed: createStyle(CircleX, 'danger'),
};

const checkStyles: Record<CheckOutcome, StatusStyle> = {
  passed: createStyle(FlaskConical, 'success'),
  failed: createStyle(CircleX, 'danger'),
  timedOut: createStyle(ClockAlert, 'danger'),
  notRun: createStyle(CircleSlash, 'warning'),
};

function getEventStyle({ type, status = 'SENT', check = 'notRun', exit }: TimelineEvent): StatusStyle {
  if (type === 'round') return roundStyles[status];
  if (type === 'checked') return checkStyles[check];
  return type === 'exited' && exit?.code ? { ...statusStyles.exited, tone: 'danger' } : statusStyles[type];
}

function Text({ text }: { text: string }) {
  return (
    <div className="timeline-text">
      <LongText text={text} />
    </div>
  );
}

const Entry = memo(function Entry({ event }: { event: TimelineEvent }) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const formatError = useErrorMessage();
  const translateCause = useCauseTranslation();
  const { type, status = 'SENT', slot, exit } = event;

  const hasCause = type === 'launchFailed' || type === 'gitActionFailed';

  const sentence = t(`event.${type}`, {
    round: event.round,
    subtask: event.subtask,
    agent: event.agent,
    action: event.action && t(`action.${event.action}`),
    slot: slot && tCommon(`slot.${slot}`),
    status: tCommon(`roundStatus.${status}`),
    check: event.check && tCommon(`check.${event.check}`),
  });
  const details = [
    event.by !== 'tandem' && tCommon(`party.${event.by}`),
    event.agent,
    event.action && event.round,
    event.withdrawn && t('withdrawn'),
    exit?.signal
      ? t('signal', { signal: exit.signal })
      : typeof exit?.code === 'number' && t('exitCode', { code: exit.code }),
  ].filter(Boolean);

  return (
    <li className="timeline-entry">
      <Mark {...getEventStyle(event)} />
      <p>
        <strong>{sentence}</strong> <span className="hint">{details.join(' · ')}</span>
      </p>
      <span className="hint">
        <Time at={event.at} />
      </span>
      {event.conversation && <code className="muted">{event.conversation}</code>}
      {event.otherConversation && <code className="muted">{t('other', { id: event.otherConversation })}</code>}
      {event.refusal && !(event.action && event.text) && <Text text={formatError(new AppError(event.refusal))} />}
      {event.text && <Text text={(hasCause && translateCause(event.text)) || event.text} />}
    </li>
  );
});

export function Timeline({ task }: { task: Task }) {
  const pages = usePages('workspaceTaskTimeline', { id: task.id, limit: PAGE_SIZE }, { refreshOn: ['timeline'] });
  if (!pages.data) return pages.error ? <LoadError error={pages.error} onRetry={pages.refetch} /> : <Loading />;

  return (
    <div className="timeline">
      <ol>
        {pages.items.map((event) => (
          <Entry key={event.sequence} event={event} />
        ))}
      </ol>
      <ShowMore pages={pages} />
    </div>
  );
}
