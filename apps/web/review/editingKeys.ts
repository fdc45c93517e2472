import type { KeyboardEvent } from 'react';

/** Ctrl+Enter or Cmd+Enter saves, and Escape cancels. Both are ignored during IME composition. */
export const createEditorKeyHandler = (save: () => void, cancel: () => void) => (event: KeyboardEvent) => {
  const saves = event.key === 'Enter' && (event.ctrlKey || event.metaKey);
  if (event.nativeEvent.isComposing || !(saves || event.key === 'Escape')) return;
  event.preventDefault();
  event.stopPropagation();
  if (saves) save();
  else cancel();
};
