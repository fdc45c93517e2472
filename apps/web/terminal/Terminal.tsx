import '@xterm/xterm/css/xterm.css';
import { type Ref, type SyntheticEvent, useCallback, useEffect, useImperativeHandle, useRef, useState } from 'react';
import { MAX_INPUT_BYTES } from '#protocol/limits';
import { Button } from '../ui/Button.tsx';
import { showFailure, showToast } from '../ui/toasts.ts';
import { pasteDataTransfer } from './clipboard.ts';
import { platform, type SoftKey } from './keys.ts';
import { SearchBar } from './SearchBar.tsx';
import './terminal.css';
import { useMessages } from './messages.ts';
import { type TerminalSettings, useAttachment } from './useAttachment.ts';

export interface TerminalHandle {
  focus(): void;
  press(key: SoftKey): void;
  latchCtrl(onRelease: (() => void) | undefined): void;
  readText(): string;
  search(): void;
}

interface TerminalProps extends TerminalSettings {
  /** Saves a pasted or dropped image, and returns the path to paste. */
  onImage?: (image: File) => Promise<string>;
  onFocus?: () => void;
  ref?: Ref<TerminalHandle>;
}

/** A Session's terminal. It fills its parent. */
export function Terminal({ onImage, onFocus, ref, ...settings }: TerminalProps) {
  const t = useMessages();
  const [searches, setSearches] = useState(0);
  const [link, setLink] = useState<string>();
  const search = useCallback(() => setSearches((count) => count + 1), []);
  const { frameRef, display, note, requestFit } = useAttachment(settings, { onSearch: search, onLink: setLink });

  // A parent's effects can call `focus` one render before `display` exists.
  const isFocusPending = useRef(false);
  useEffect(() => {
    if (isFocusPending.current) display?.terminal.focus();
  }, [display]);

  function focus() {
    isFocusPending.current = !display;
    display?.terminal.focus();
  }

  useImperativeHandle(ref, () => ({
    focus,
    search,
    press: (key) => display?.press(key),
    latchCtrl: (onRelease) => display?.latchCtrl(onRelease),
    readText: () => display?.readText() ?? '',
  }));

  function handleTransfer(event: SyntheticEvent, data: DataTransfer) {
    event.preventDefault();
    event.stopPropagation();
    if (!display) return;

    focus();
    pasteDataTransfer(display.terminal, data, {
      saveImage: onImage,
      onRejected: (reason) => showToast(t(reason, { limit: MAX_INPUT_BYTES / 2 ** 20 })),
    }).catch(showFailure);
  }

  function closeSearch() {
    setSearches(0);
    focus();
  }

  return (
    <div className="terminal-view" data-note={note} onFocus={onFocus}>
      <div
        ref={frameRef}
        className="terminal-frame"
        title={link && t('openLink', { key: platform === 'mac' ? '⌘' : 'Ctrl', address: link })}
        onClick={(event) => event.target === event.currentTarget && focus()}
        onPasteCapture={(event) => handleTransfer(event, event.clipboardData)}
        onDragOver={(event) => event.preventDefault()}
        onDrop={(event) => handleTransfer(event, event.dataTransfer)}
      />
      {searches > 0 && display && (
        <SearchBar terminal={display.terminal} theme={settings.theme} requests={searches} onClose={closeSearch} />
      )}
      <div className="terminal-note" role="status">
        {note === 'oversized' || note === 'undersized' ? (
          <>
            {t('otherSize')}
            <Button size="small" onMouseDown={(event) => event.preventDefault()} onClick={requestFit}>
              {t('fit')}
            </Button>
          </>
        ) : (
          note && t(note)
        )}
      </div>
    </div>
  );
}
