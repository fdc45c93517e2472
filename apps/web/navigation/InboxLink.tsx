import { Inbox } from 'lucide-react';
import { Link, useRoute } from 'wouter';
import { useTasks } from '../api/tasks.ts';
import { getSectionName, isInInbox } from '../inbox/sections.ts';
import { useMessages as useShellMessages } from '../shell/messages.ts';
import { INBOX_ROUTE } from '../shell/routes.ts';
import { Badge } from '../ui/Badge.tsx';

/** The link to the inbox, with the count of Tasks that need the user. */
export function InboxLink() {
  const tShell = useShellMessages();
  const [isCurrent] = useRoute(INBOX_ROUTE);
  const count = useTasks((task) => isInInbox(task) && getSectionName(task) === 'needsUser').length;

  return (
    <Link href={INBOX_ROUTE} className="sidebar-row inbox-link" aria-current={isCurrent ? 'page' : undefined}>
      <Inbox />
      <span className="grow">{tShell('inbox')}</span>
      {count > 0 && <Badge tone="warning">{count}</Badge>}
    </Link>
  );
}
