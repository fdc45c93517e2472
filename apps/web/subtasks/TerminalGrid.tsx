import { SquareTerminal } from 'lucide-react';
import { useRef } from 'react';
import { Link } from 'wouter';
import type { Subtask, Task } from '#protocol/task';
import { useTasks } from '../api/tasks.ts';
import { usePreferences } from '../shell/preferences.ts';
import { getTaskRoute } from '../shell/routes.ts';
import { SessionTerminal } from '../slots/SessionTerminal.tsx';
import type { TerminalHandle } from '../terminal/Terminal.tsx';
import { EmptyState, Loading } from '../ui/EmptyState.tsx';
import { useMessages } from './messages.ts';
import { isSubtaskOpen } from './status.ts';
import { SubtaskBadge } from './SubtaskBadge.tsx';

function GridCell({ subtask, child }: { subtask: Subtask; child: Task }) {
  const terminal = useRef<TerminalHandle>(null);
  const slot = child.slots.executor;
  const label = `${subtask.title} · ${slot?.label}`;

  return (
    <section className="subtask-cell pane" aria-label={label}>
      <div className="bar">
        <Link className="grow truncate" href={getTaskRoute(child.id)}>
          <strong>{subtask.title}</strong> <span className="muted">· {slot?.label}</span>
        </Link>
        <SubtaskBadge subtask={subtask} />
      </div>
      <SessionTerminal
        ref={terminal}
        taskId={child.id}
        sessionId={slot?.sessionId ?? null}
        label={label}
        live={Boolean(slot?.activity)}
        visible
      >
        <Loading />
      </SessionTerminal>
    </section>
  );
}

/** The terminal of each open subtask that has started. Each takes input. */
export function TerminalGrid({ parent }: { parent: Task }) {
  const t = useMessages();
  const fontSize = usePreferences((preferences) => preferences.fontSize);
  const children = useTasks(({ parentId }) => parentId === parent.id);
  const cells = parent.subtasks.filter(isSubtaskOpen).flatMap((subtask) => {
    const child = children.find(({ id }) => id === subtask.id);
    return child ? <GridCell key={child.id} subtask={subtask} child={child} /> : [];
  });

  if (cells.length === 0) return <EmptyState icon={SquareTerminal} title={t('noTerminals')} />;
  return (
    <div className="subtask-grid" style={{ fontSize }}>
      {cells}
    </div>
  );
}
