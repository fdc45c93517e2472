import { useMutation } from '@tanstack/react-query';
import { useEffect, useRef, type ReactNode } from 'react';
import { Button } from './Button.tsx';
import { Dialog } from './Dialog.tsx';
import { closeDialog, useDialog } from './dialogs.ts';
import { ErrorNotice } from './Notice.tsx';
import { useMessages } from './messages.ts';
import { showFailure } from './toasts.ts';

interface FormDialogProps<Result> {
  title: string;
  description?: string;
  /** The label of the button that submits. */
  action: string;
  danger?: boolean;
  disabled?: boolean;
  wide?: boolean;
  submit: () => Promise<Result>;
  /** Not called if the dialog was dismissed during the request. */
  onDone?: (result: Result) => void;
  /** Whether `children` show `error` at a field, in place of the notice above the buttons. */
  isFieldError?: (error: unknown) => boolean;
  children?: ReactNode;
}

/** A dialog for `showDialog` that makes one request. If that fails, it stays open and keeps its input. */
export function FormDialog<Result>({
  action,
  danger,
  disabled,
  submit,
  onDone,
  isFieldError,
  children,
  ...rest
}: FormDialogProps<Result>) {
  const t = useMessages();
  const { dialog } = useDialog();
  const isMounted = useRef(false);
  const request = useMutation({
    mutationFn: submit,
    onError: (error) => {
      if (!isMounted.current) showFailure(error);
    },
  });

  useEffect(() => {
    isMounted.current = true;
    return () => void (isMounted.current = false);
  }, []);

  function handleSuccess(result: Result) {
    // `submit` can have opened another dialog.
    if (useDialog.getState().dialog === dialog) closeDialog();
    onDone?.(result);
  }

  return (
    <Dialog
      {...rest}
      onClose={closeDialog}
      onSubmit={() => request.mutate(undefined, { onSuccess: handleSuccess })}
      error={!isFieldError?.(request.error) && <ErrorNotice error={request.error} />}
      actions={
        <>
          <Button onClick={closeDialog}>{t('cancel')}</Button>
          <Button type="submit" variant={danger ? 'danger' : 'primary'} busy={request.isPending} disabled={disabled}>
            {action}
          </Button>
        </>
      }
    >
      {children}
    </Dialog>
  );
}
