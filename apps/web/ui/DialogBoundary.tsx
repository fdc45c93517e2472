import type { ReactNode } from 'react';
import { Dialog } from './Dialog.tsx';
import { ErrorBoundary } from './ErrorBoundary.tsx';
import { useMessages } from './messages.ts';
import { ErrorNotice } from './Notice.tsx';

interface DialogBoundaryProps {
  /** Closes the dialog in `children`. */
  onClose: () => void;
  resetKey?: unknown;
  children: ReactNode;
}

/** Replaces a dialog that throws while rendering with one that shows the error. */
export function DialogBoundary({ onClose, ...rest }: DialogBoundaryProps) {
  const t = useMessages();

  function renderFallback(error: unknown, reset: () => void) {
    function closeFallback() {
      onClose();
      reset();
    }
    return (
      <Dialog title={t('notLoaded')} onClose={closeFallback}>
        <ErrorNotice error={error} />
      </Dialog>
    );
  }

  return <ErrorBoundary renderFallback={renderFallback} {...rest} />;
}
