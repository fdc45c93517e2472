import { create } from 'zustand';

/** An error is stored unformatted, and translated when it is rendered. */
type Content = { text: string } | { error: unknown };

/** More would cover the terminals. The oldest toast is evicted. */
const MAX_TOASTS = 3;

export const useToasts = create<{ toasts: (Content & { id: number })[] }>(() => ({ toasts: [] }));

let lastToastId = 0;

function addToast(content: Content) {
  useToasts.setState(({ toasts }) => ({ toasts: [...toasts, { ...content, id: ++lastToastId }].slice(-MAX_TOASTS) }));
}

export const showToast = (text: string) => addToast({ text });
export const showFailure = (error: unknown) => addToast({ error });

export function dismissToast(id: number) {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((toast) => toast.id !== id) }));
}
