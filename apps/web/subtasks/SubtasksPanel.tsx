import { X } from 'lucide-react';
import { useEffect } from 'react';
import type { Task } from '#protocol/task';
import { focusSide, useView } from '../shell/view.ts';
import { IconButton } from '../ui/Button.tsx';
import { Tabs } from '../ui/Tabs.tsx';
import { Board } from './Board.tsx';
import { useMessages } from './messages.ts';
import { selectSubtaskView, subtaskViews, useSubtaskView } from './selectedView.ts';
import { TerminalGrid } from './TerminalGrid.tsx';

/** Covers the Task's own terminals, which keep their size, until one of them is asked to take the focus. */
export function SubtasksPanel({ task }: { task: Task }) {
  const t = useMessages();
  const view = useSubtaskView(task.id) ?? 'board';

  useEffect(
    () =>
      useView.subscribe(({ focusRequests }, previous) => {
        if (focusRequests > previous.focusRequests) selectSubtaskView(task.id, undefined);
      }),
    [task.id],
  );

  return (
    <section className="subtasks-panel" aria-label={t('subtasks')}>
      <Tabs
        label={t('subtasks')}
        tabs={subtaskViews.map((value) => ({ value, label: t(`view.${value}`) }))}
        value={view}
        onChange={(selected) => selectSubtaskView(task.id, selected)}
        tools={
          <IconButton icon={X} size="small" label={t('hide')} onClick={() => focusSide(useView.getState().side)} />
        }
      >
        {view === 'board' ? <Board parent={task} /> : <TerminalGrid parent={task} />}
      </Tabs>
    </section>
  );
}
