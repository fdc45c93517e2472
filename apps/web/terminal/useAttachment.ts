import { useSelector } from '@xstate/react';
import { useCallback, useEffect, useLayoutEffect, useState } from 'react';
import { type Actor, createActor, type SnapshotFrom } from 'xstate';
import { openSocket } from '../api/token.ts';
import { attachmentMachine } from './attachmentMachine.ts';
import { Display, type DisplayListener } from './display.ts';
import type { ThemeName } from './themes.ts';

/** An agent redraws its whole screen on each resize, so resizes are throttled to this interval. */
const REFIT_INTERVAL_MS = 80;

export interface TerminalSettings {
  sessionId: string;
  /** The terminal's accessible name. */
  label: string;
  /** False once the Session has ended. */
  live: boolean;
  visible: boolean;
  fontSize: number;
  theme: ThemeName;
}

type Note = 'reconnecting' | 'oversized' | 'undersized' | 'ended' | 'gone';

function selectNote(snapshot: SnapshotFrom<typeof attachmentMachine> | undefined): Note | undefined {
  if (!snapshot) return undefined;
  const { size, fit, failures } = snapshot.context;
  if (snapshot.matches('over')) return size ? 'ended' : 'gone';
  if (snapshot.matches({ connected: 'ended' })) return 'ended';
  if (size && failures > 0) return 'reconnecting';
  if (!size || !fit) return undefined;
  if (size.columns > fit.columns || size.rows > fit.rows) return 'oversized';
  return size.columns < fit.columns || size.rows < fit.rows ? 'undersized' : undefined;
}

interface Attachment {
  frame: HTMLElement;
  display: Display;
  actor: Actor<typeof attachmentMachine>;
}

/** Puts a Session's terminal into the element that gets `frameRef`. The listener's functions must be stable. */
export function useAttachment(
  { sessionId, label, live, visible, fontSize, theme }: TerminalSettings,
  { onSearch, onLink }: Omit<DisplayListener, 'onInput'>,
) {
  const [{ frame, display, actor }, setAttachment] = useState<Partial<Attachment>>({});
  // Opening with a different appearance would repeat the font measurement and the style recalculation.
  const [initialAppearance] = useState({ theme, fontSize });

  const frameRef = useCallback(
    (frame: HTMLDivElement) => {
      const onInput = (bytes: Uint8Array<ArrayBuffer>) => actor.send({ type: 'typed', bytes });
      const display = new Display(frame, initialAppearance, { onInput, onSearch, onLink });
      const open = () => openSocket(`/api/sessions/${sessionId}/terminal`);
      const actor = createActor(attachmentMachine, { input: { open, display } }).start();

      setAttachment({ frame, display, actor });
      return () => {
        actor.stop();
        display.dispose();
      };
    },
    [sessionId, initialAppearance, onSearch, onLink],
  );

  useLayoutEffect(() => display?.setAppearance({ theme, fontSize, label }), [display, theme, fontSize, label]);
  useEffect(() => actor?.send({ type: 'reported', live }), [actor, live]);

  useEffect(() => {
    if (!display || !actor || !frame) return undefined;
    let isActive = true;
    let timer: number | undefined;
    let lastSentFit: string | undefined;

    function refit() {
      timer = undefined;
      const fit = visible && !document.hidden ? display?.fit : undefined;
      if (JSON.stringify(fit ?? null) !== lastSentFit) actor?.send({ type: 'fitted', fit });
      lastSentFit = JSON.stringify(fit ?? null);
    }

    void display.measured.then(() => isActive && refit());
    const observer = new ResizeObserver(() => (timer ??= window.setTimeout(refit, REFIT_INTERVAL_MS)));
    observer.observe(frame);
    // Its size changes with the size of a cell: by zoom, on another monitor, or with another renderer.
    for (const cells of frame.querySelectorAll('.xterm-screen')) observer.observe(cells);
    document.addEventListener('visibilitychange', refit);
    return () => {
      isActive = false;
      clearTimeout(timer);
      observer.disconnect();
      document.removeEventListener('visibilitychange', refit);
    };
  }, [frame, display, actor, visible, fontSize]);

  const note = useSelector(actor, selectNote);
  useEffect(() => (note === 'oversized' ? display?.followCursor() : undefined), [display, note]);

  return { frameRef, display, note, requestFit: () => actor?.send({ type: 'fitRequested' }) };
}
