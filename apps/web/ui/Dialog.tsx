import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { useRef, type KeyboardEvent, type ReactNode } from 'react';
import { IconButton } from './Button.tsx';
import { useMessages } from './messages.ts';

let lastFocusedElement: HTMLElement | undefined;

addEventListener('focusin', ({ target }) => {
  if (target instanceof HTMLElement && !target.closest('[role="dialog"], [role="menu"]')) lastFocusedElement = target;
});

/** Radix restores the focus only to its own trigger. Here it often came from a terminal, through the palette. */
function restoreFocus() {
  if (document.activeElement === document.body) lastFocusedElement?.focus({ preventScroll: true });
}

/** During IME composition, Escape cancels only the composition. */
function ignoreEscapeWhileComposing(event: globalThis.KeyboardEvent) {
  if (event.isComposing) event.preventDefault();
}

/** A modal with a backdrop and a focus trap, open while it is mounted. */
export function Modal({ onClose, ...rest }: { onClose: () => void } & Radix.DialogContentProps) {
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="backdrop">
          <Radix.Content onCloseAutoFocus={restoreFocus} onEscapeKeyDown={ignoreEscapeWhileComposing} {...rest} />
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface DialogProps {
  title: string;
  description?: string;
  /** The footer buttons. One with `type="submit"` calls `onSubmit`, as does Enter. */
  actions?: ReactNode;
  /** Rendered above the buttons, outside the scrolling body. */
  error?: ReactNode;
  wide?: boolean;
  /** Called for Escape, the close button and the backdrop. */
  onClose: () => void;
  onSubmit?: () => void;
  children?: ReactNode;
}

/** A form in a modal box. The focus starts on `data-autofocus`, or on the first field. */
export function Dialog({ title, description, actions, error, wide = false, onClose, onSubmit, children }: DialogProps) {
  const t = useMessages();
  const form = useRef<HTMLFormElement>(null);

  function focusFirstField(event: Event) {
    const field =
      form.current?.querySelector<HTMLElement>('[data-autofocus]') ??
      form.current?.querySelector<HTMLElement>('input, textarea, select, [type="submit"]');
    if (!field) return;
    event.preventDefault();
    field.focus();
  }

  function submitFromTextArea(event: KeyboardEvent) {
    if (event.key !== 'Enter' || !(event.metaKey || event.ctrlKey)) return;
    event.preventDefault();
    form.current?.querySelector<HTMLElement>('[type="submit"]')?.click();
  }

  return (
    <Modal
      onClose={onClose}
      className="dialog"
      data-wide={wide}
      onOpenAutoFocus={focusFirstField}
      {...(!description && { 'aria-describedby': undefined })}
    >
      <header className="row">
        <Radix.Title className="grow">{title}</Radix.Title>
        <IconButton icon={X} label={t('dismiss')} onClick={onClose} />
      </header>
      <form
        ref={form}
        onKeyDown={submitFromTextArea}
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          onSubmit?.();
        }}
      >
        <div className="dialog-body stack">
          {description && <Radix.Description className="muted">{description}</Radix.Description>}
          {children}
        </div>
        {error}
        {actions && <div className="dialog-actions row">{actions}</div>}
      </form>
    </Modal>
  );
}
