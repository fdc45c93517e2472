import type { Settings } from '#protocol/settings';
import { showFailure, showToast } from '../ui/toasts.ts';
import { changeSettings } from './changeSettings.ts';
import { useMessages } from './messages.ts';

/** Saves a setting immediately, and shows the result as a toast. */
export function useSave(): (changes: Partial<Settings>, onSaved?: () => void) => void {
  const t = useMessages();
  return (changes, onSaved) =>
    void changeSettings(() => changes)
      .then(onSaved)
      .then(() => showToast(t('saved')), showFailure);
}
