import type { ReactElement } from 'react';
import { create } from 'zustand';

/** The open dialog. A global store, so that a menu, the palette or a shortcut can open one. */
export const useDialog = create<{ dialog: ReactElement | null }>(() => ({ dialog: null }));

export const showDialog = (dialog: ReactElement) => useDialog.setState({ dialog });
export const closeDialog = () => useDialog.setState({ dialog: null });
