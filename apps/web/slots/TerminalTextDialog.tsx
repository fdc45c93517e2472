import { Dialog } from '../ui/Dialog.tsx';
import { closeDialog } from '../ui/dialogs.ts';
import { useMessages } from './messages.ts';

function scrollToEnd(element: HTMLElement | null) {
  if (element) element.scrollTop = element.scrollHeight;
}

/** A terminal's `text` as page text, since xterm.js supports no selection by touch. */
export function TerminalTextDialog({ text }: { text: string }) {
  const t = useMessages();
  return (
    <Dialog wide title={t('selectText')} description={t('selectTextHint')} onClose={closeDialog}>
      <pre ref={scrollToEnd} className="excerpt prose mono" tabIndex={0}>
        {text}
      </pre>
    </Dialog>
  );
}
