import { TextSelect } from 'lucide-react';
import { useState, type RefObject } from 'react';
import type { SoftKey } from '../terminal/keys.ts';
import type { TerminalHandle } from '../terminal/Terminal.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { showDialog } from '../ui/dialogs.ts';
import { useMessages } from './messages.ts';
import { TerminalTextDialog } from './TerminalTextDialog.tsx';

const keyCaps = {
  Escape: 'Esc',
  Tab: 'Tab',
  ArrowLeft: '←',
  ArrowUp: '↑',
  ArrowDown: '↓',
  ArrowRight: '→',
  Enter: '↵',
};

const LETTERS = Array.from('ABCDEFGHIJKLMNOPQRSTUVWXYZ');

/** The keys that read and answer a dialog without the on-screen keyboard. An ended terminal gets only Select text. */
export function KeyRow({ terminal, live }: { terminal: RefObject<TerminalHandle | null>; live: boolean }) {
  const t = useMessages();
  const [isCtrlLatched, setIsCtrlLatched] = useState(false);

  function latchCtrl(isLatched: boolean) {
    setIsCtrlLatched(isLatched);
    terminal.current?.latchCtrl(isLatched ? () => setIsCtrlLatched(false) : undefined);
  }

  function pressKey(key: SoftKey) {
    latchCtrl(false);
    terminal.current?.press(key);
  }

  const renderButton = (key: SoftKey, cap: string, label: string) => (
    <Button key={cap} repeatable aria-label={label} onClick={() => pressKey(key)}>
      {cap}
    </Button>
  );
  const renderKey = (key: keyof typeof keyCaps) => renderButton(key, keyCaps[key], t(`key.${key}`));

  return (
    <div
      className="key-row"
      role="group"
      aria-label={t('keyRow')}
      // Leaves the focus where it is, so that the on-screen keyboard neither opens nor closes.
      onMouseDown={(event) => event.preventDefault()}
    >
      {live && (
        <>
          {(['Escape', 'Tab'] as const).map(renderKey)}
          <Button aria-pressed={isCtrlLatched} onClick={() => latchCtrl(!isCtrlLatched)}>
            Ctrl
          </Button>
          {isCtrlLatched && (
            <div className="key-letters">
              {LETTERS.map((letter) => renderButton({ ctrl: letter }, letter, `Ctrl+${letter}`))}
            </div>
          )}
          {renderButton({ ctrl: 'C' }, '^C', t('key.CtrlC'))}
          {(['ArrowLeft', 'ArrowUp', 'ArrowDown', 'ArrowRight', 'Enter'] as const).map(renderKey)}
        </>
      )}
      <IconButton
        variant="secondary"
        icon={TextSelect}
        label={t('selectText')}
        onClick={() => showDialog(<TerminalTextDialog text={terminal.current?.readText() ?? ''} />)}
      />
    </div>
  );
}
