import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { Language } from '#machines/vocabulary';

export const panelTabs = ['rounds', 'changes', 'timeline', 'inspector'] as const;
export type PanelTab = (typeof panelTabs)[number];

/** In pixels, from the smallest legible size to a presentation size. */
export const fontSizes = [9, 10, 11, 12, 13, 14, 15, 16, 18, 20, 24];

/** Per-browser preferences. Settings that all clients share are on the server. */
interface Preferences {
  language: Language;
  fontSize: number;
  notifications: boolean;
  sidebarOpen: boolean;
  foldedProjects: string[];
  panelOpen: boolean;
  panelTab: PanelTab;
  /** The side panel's width, in pixels. */
  panelWidth: number;
  /** The left terminal's share of the width, in percent. */
  split: number;
  /** For each open Task, the Revision at which the user saw its round's outcome. */
  seenOutcomes: Record<string, string>;
}

const STORAGE_KEY = 'tandem.preferences';

export const usePreferences = create<Preferences>()(
  persist(
    (): Preferences => ({
      language: navigator.language.startsWith('zh') ? 'zh-CN' : 'en',
      fontSize: 13,
      notifications: false,
      sidebarOpen: true,
      foldedProjects: [],
      panelOpen: false,
      panelTab: 'rounds',
      panelWidth: 420,
      split: 50,
      seenOutcomes: {},
    }),
    { name: STORAGE_KEY },
  ),
);

export const setPreferences = (changes: Partial<Preferences>) => void usePreferences.setState(changes);

export function incrementFontSize(step: 1 | -1) {
  const { fontSize } = usePreferences.getState();
  setPreferences({ fontSize: fontSizes[fontSizes.indexOf(fontSize) + step] ?? fontSize });
}

// Syncs preferences from other tabs, except the layout, which can differ between windows.
addEventListener('storage', ({ key, newValue }) => {
  if (key !== STORAGE_KEY || newValue === null) return;
  const { language, fontSize, notifications, seenOutcomes } = (JSON.parse(newValue) as { state: Preferences }).state;
  const shared = { language, fontSize, notifications, seenOutcomes };
  const own = usePreferences.getState();
  // Each update is persisted and fires `storage` in other tabs, so skipping a no-op prevents a loop.
  if (JSON.stringify({ ...own, ...shared }) !== JSON.stringify(own)) setPreferences(shared);
});
