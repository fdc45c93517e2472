import { CircleAlert, CircleCheck, X } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { IconButton } from './Button.tsx';
import { ErrorText } from './ErrorText.tsx';
import { useMessages } from './messages.ts';
import { dismissToast, useToasts } from './toasts.ts';

/** Long enough to read a few words. */
const SUCCESS_TIMEOUT_MS = 2500;

/** Long enough to read a two-sentence error message twice. */
const FAILURE_TIMEOUT_MS = 15_000;

function Toast({ id, failed, text }: { id: number; failed: boolean; text: ReactNode }) {
  const t = useMessages();

  useEffect(() => {
    const timer = setTimeout(() => dismissToast(id), failed ? FAILURE_TIMEOUT_MS : SUCCESS_TIMEOUT_MS);
    return () => clearTimeout(timer);
  }, [id, failed]);

  return (
    <div className="toast" role={failed ? 'alert' : 'status'} data-tone={failed ? 'danger' : 'success'}>
      {failed ? <CircleAlert /> : <CircleCheck />}
      <p className="grow">{text}</p>
      <IconButton icon={X} size="small" label={t('dismiss')} onClick={() => dismissToast(id)} />
    </div>
  );
}

export function Toaster() {
  const { toasts } = useToasts();

  return (
    <div className="toasts" aria-live="polite">
      {toasts.map((toast) => (
        <Toast
          key={toast.id}
          id={toast.id}
          failed={'error' in toast}
          text={'error' in toast ? <ErrorText error={toast.error} /> : toast.text}
        />
      ))}
    </div>
  );
}
