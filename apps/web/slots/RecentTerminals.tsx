import { useEffectEvent, useLayoutEffect, useState } from 'react';
import { slotsByMode } from '#machines/vocabulary';
import type { Task } from '#protocol/task';
import { compareNewestFirst, useTasks } from '../api/tasks.ts';
import { useView } from '../shell/view.ts';
import { useSize } from '../ui/useSize.ts';
import { findAskingSlot } from './askingSlot.ts';
import { usePrefetchedTask } from './prefetchedTask.ts';
import { TerminalPair } from './TerminalPair.tsx';
import './slots.css';

/** Switching to a mounted Task is instant. Each uses two of the 16 WebGL contexts that a browser allows. */
const MAX_MOUNTED_TASKS = 6;

/** The current Task's terminals, and the hidden terminals of recent and prefetched Tasks. */
export function RecentTerminals({ task, covered }: { task: Task; covered: boolean }) {
  const [recent, setRecent] = useState([task.id]);
  if (recent[0] !== task.id) setRecent([task.id, ...recent.filter((id) => id !== task.id)].slice(0, MAX_MOUNTED_TASKS));

  // Only on arrival: a later dialog must not take the keys that the user is typing in the other terminal.
  const selectAskingTerminal = useEffectEvent(() => {
    const slot = findAskingSlot(task);
    if (slot) useView.setState({ side: slot === slotsByMode[task.mode][0] ? 0 : 1 });
  });
  useLayoutEffect(() => selectAskingTerminal(), [task.id]);

  const prefetchedId = usePrefetchedTask();
  const others = useTasks(
    ({ id, unreachable }) => id !== task.id && !unreachable && (id === prefetchedId || recent.includes(id)),
  );
  // A stable order, since moving an element in the DOM resets its scroll position.
  const pairs = [task, ...others].sort((left, right) => compareNewestFirst(right, left));

  const [stack, size] = useSize();
  const width = size?.width ?? Infinity;

  return (
    <div ref={stack} className="terminal-stack">
      {pairs.map((each) => (
        <TerminalPair key={each.id} task={each} width={width} shown={each.id === task.id && !covered} />
      ))}
    </div>
  );
}
