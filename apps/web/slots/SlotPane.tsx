import { SquareTerminal } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { slotsByMode, type SlotName } from '#machines/vocabulary';
import type { Task } from '#protocol/task';
import { useCommonMessages } from '../i18n/messages.ts';
import { useView } from '../shell/view.ts';
import type { TerminalHandle } from '../terminal/Terminal.tsx';
import { EmptyState, Loading } from '../ui/EmptyState.tsx';
import { useMedia } from '../ui/useMedia.ts';
import { SessionTerminal } from './SessionTerminal.tsx';
import { SlotBar } from './SlotBar.tsx';
import { useMessages } from './messages.ts';

interface SlotPaneProps {
  task: Task;
  name: SlotName;
  side: 0 | 1;
  shown: boolean;
  /** Whether only one of the two terminals is shown. */
  isSinglePane: boolean;
  /** Whether the container is too narrow for two terminals. */
  isNarrow: boolean;
}

/** A focused field, dialog, menu, shell or side panel keeps the focus when a terminal appears. */
const isFocusElsewhere = () =>
  document.activeElement?.closest('input, [role="dialog"], [role="menu"], .side-panel, .shell-panel');

export function SlotPane({ task, name, side, shown, isSinglePane, isNarrow }: SlotPaneProps) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const terminal = useRef<TerminalHandle>(null);
  const touch = useMedia('(pointer: coarse)');
  const isOnlySlot = slotsByMode[task.mode].length === 1;
  const active = useView((view) => isOnlySlot || view.side === side);

  const slot = task.slots[name];
  const session = slot?.sessionId;
  const live = Boolean(slot?.activity);

  // On a touch screen, focus opens the keyboard, so the terminal is focused only by a tap.
  useEffect(() => {
    if (shown && live && !touch && (isOnlySlot || useView.getState().side === side) && !isFocusElsewhere())
      terminal.current?.focus();
  }, [shown, live, touch, side, isOnlySlot, session]);

  useEffect(
    () =>
      useView.subscribe((view, before) => {
        const wouldOpenKeyboard = touch && !(document.activeElement instanceof HTMLTextAreaElement);
        // After the next frame, by which time a hidden terminal has been shown.
        if (view.focusRequests > before.focusRequests && (isOnlySlot || view.side === side) && !wouldOpenKeyboard)
          requestAnimationFrame(() => terminal.current?.focus());
      }),
    [side, isOnlySlot, touch],
  );

  if (!slot) return null;
  const label = `${slot.label} · ${tCommon(`slot.${name}`)}`;

  return (
    <section className="slot pane" aria-label={label} data-shown={shown} data-active={active}>
      <SlotBar
        task={task}
        name={name}
        slot={slot}
        side={side}
        isSinglePane={isSinglePane}
        isNarrow={isNarrow}
        onSearch={() => terminal.current?.search()}
      />
      <SessionTerminal
        ref={terminal}
        taskId={task.id}
        sessionId={slot.sessionId}
        label={label}
        live={live}
        visible={shown}
        onFocus={() => useView.setState({ side })}
      >
        {slot.state === 'LAUNCHING' ? (
          <Loading />
        ) : (
          <EmptyState icon={SquareTerminal} title={t('notRunning', { agent: slot.label })} />
        )}
      </SessionTerminal>
    </section>
  );
}
