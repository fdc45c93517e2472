import type { ReactNode, RefObject } from 'react';
import { usePreferences } from '../shell/preferences.ts';
import { usePhone } from '../shell/view.ts';
import { Terminal, type TerminalHandle } from '../terminal/Terminal.tsx';
import { useMedia } from '../ui/useMedia.ts';
import { KeyRow } from './KeyRow.tsx';
import { saveImage } from './saveImage.ts';

interface SessionTerminalProps {
  ref: RefObject<TerminalHandle | null>;
  taskId: string;
  sessionId: string | null;
  label: string;
  live: boolean;
  visible: boolean;
  onFocus?: () => void;
  /** Shown while `sessionId` is null. */
  children: ReactNode;
}

/** The body of a pane: a Session's terminal with the user's preferences, and the key row of a touch screen. */
export function SessionTerminal({ ref, taskId, sessionId, children, ...settings }: SessionTerminalProps) {
  const fontSize = usePreferences((preferences) => preferences.fontSize);
  const isDark = useMedia('(prefers-color-scheme: dark)');
  const isTouchScreen = useMedia('(pointer: coarse)');
  const isPhone = usePhone();

  return (
    <>
      <div className="slot-screen">
        {sessionId ? (
          <Terminal
            key={sessionId}
            ref={ref}
            sessionId={sessionId}
            fontSize={fontSize}
            theme={isDark ? 'dark' : 'light'}
            onImage={(image) => saveImage(taskId, image)}
            {...settings}
          />
        ) : (
          children
        )}
      </div>
      {(isPhone || isTouchScreen) && sessionId && <KeyRow key={sessionId} terminal={ref} live={settings.live} />}
    </>
  );
}
