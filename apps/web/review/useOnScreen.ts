import { focusManager } from '@tanstack/react-query';
import { useSyncExternalStore } from 'react';

const subscribeToFocus = (listener: () => void) => focusManager.subscribe(listener);

/**
 * A hidden tab stops fetching diffs, which lets the server stop watching files. It refetches when it becomes visible.
 */
export const useOnScreen = (): boolean => useSyncExternalStore(subscribeToFocus, () => focusManager.isFocused());
