/** The text of a notification for `notifyCommand`. */
import type { TaskNotification } from '#shared/notifications';
import { toSingleLine } from '#protocol/fields';
import type { Task } from '#protocol/task';

/** A notification shows a few lines at most. */
const MAX_QUOTE_LENGTH = 300;

/** With their quotes, this many Tasks fit in the 4 kB that push services accept. */
const MAX_LISTED_TASKS = 6;

export interface Message {
  title: string;
  text: string;
}

export interface TaskNotifications {
  task: Task;
  notifications: TaskNotification[];
}

/** Omits the middle of a long `text`: an error names its cause at the start, and an agent asks at the end. */
export function toQuote(text: string | null | undefined): string {
  const line = toSingleLine(text ?? '');
  if (line.length <= MAX_QUOTE_LENGTH) return line;
  return `${line.slice(0, MAX_QUOTE_LENGTH / 2)}…${line.slice(1 - MAX_QUOTE_LENGTH / 2)}`.toWellFormed();
}

function formatNotification(notification: TaskNotification, { result, lastMessage, round }: Task): string {
  const join = (...parts: (string | null | undefined)[]) => parts.filter(Boolean).join(' ');
  switch (notification.type) {
    case 'blocker':
      return join(notification.blocker.reason, toQuote(notification.blocker.detail));
    case 'waiting':
      return join(
        round?.status === 'FAILED' ? `Its last round, ${round.id}, failed.` : null,
        'It is your turn.',
        toQuote(lastMessage),
      );
    case 'finished':
      return join(`Finished: ${result?.title}`, result?.check && `(check: ${result.check})`);
  }
}

const formatCauses = ({ task, notifications }: TaskNotifications) =>
  notifications.map((notification) => formatNotification(notification, task)).join(' ');

/** The title and the text start with Tandem's own words, so that no user's or agent's text is parsed as an option. */
export function formatMessage(entries: TaskNotifications[]): Message {
  const [first] = entries;
  if (first && entries.length === 1) return { title: `Tandem: ${first.task.title}`, text: formatCauses(first) };

  const lines = entries.slice(0, MAX_LISTED_TASKS).map((entry) => `• ${entry.task.title}: ${formatCauses(entry)}`);
  if (entries.length > lines.length) lines.push(`And ${entries.length - lines.length} more.`);
  return { title: `Tandem: ${entries.length} Tasks`, text: lines.join('\n') };
}
