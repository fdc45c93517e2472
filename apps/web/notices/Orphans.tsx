import type { Orphan } from '#protocol/workspace';
import { useApiQuery, useOperation } from '../api/queries.ts';
import { useWorkspace } from '../api/workspace.ts';
import { Button } from '../ui/Button.tsx';
import { ErrorNotice } from '../ui/Notice.tsx';
import { useMessages } from './messages.ts';

function Entry({ orphan }: { orphan: Orphan }) {
  const t = useMessages();
  const request = { session: orphan.sessionId };
  const screen = useApiQuery('orphanScreen', request);
  const end = useOperation('orphanEnd');
  const dismiss = useOperation('orphanDismiss');

  return (
    <li className="field">
      <p className="prose">{t('orphanAt', { pid: orphan.pid, folder: orphan.cwd })}</p>
      {screen.data && (
        <pre className="excerpt" tabIndex={0}>
          {screen.data.text.trimEnd() || t('blankScreen')}
        </pre>
      )}
      <ErrorNotice error={screen.error} />
      <div className="row">
        <Button variant="danger" size="small" busy={end.isPending} onClick={() => end.mutate(request)}>
          {t('end')}
        </Button>
        <Button size="small" busy={dismiss.isPending} onClick={() => dismiss.mutate(request)}>
          {t('leave')}
        </Button>
        <Button variant="ghost" size="small" onClick={() => void screen.refetch()}>
          {t('lookAgain')}
        </Button>
      </div>
    </li>
  );
}

/** Each orphaned Session's screen, with buttons to end or dismiss it. */
export function Orphans() {
  const t = useMessages();
  const orphans = useWorkspace(({ server }) => server?.orphans) ?? [];
  if (orphans.length === 0) return <p className="muted">{t('noOrphans')}</p>;

  return (
    <ul className="stack">
      {orphans.map((orphan) => (
        <Entry key={orphan.sessionId} orphan={orphan} />
      ))}
    </ul>
  );
}
