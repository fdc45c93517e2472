import { create } from 'zustand';
import type { SlotName } from '#machines/vocabulary';
import { useMedia } from '../ui/useMedia.ts';
import { setPreferences, usePreferences, type PanelTab } from './preferences.ts';

/** This tab's layout state. It is not persisted. */
interface View {
  /** The terminal that has the keyboard focus, and the one shown in single-pane layout. */
  side: 0 | 1;
  /** Incremented to move the keyboard focus to that terminal. */
  focusRequests: number;
  /** Incremented on every request to open the side panel, even if it is already open. */
  panelRequests: number;
  /** Whether one terminal, or the side panel, has the Task's whole area. */
  maximised: 'terminal' | 'panel' | null;
  /** Whether the sidebar drawer is open, on a phone. */
  drawerOpen: boolean;
}

export const useView = create<View>(() => ({
  side: 0,
  focusRequests: 0,
  panelRequests: 0,
  maximised: null,
  drawerOpen: false,
}));

/** Too narrow for two terminals side by side. The style sheets use the same width. */
const phoneQuery = '(max-width: 720px)';

/** Too narrow for the list, a terminal and the side panel in a row, so the panel covers the terminals. */
const narrowQuery = '(max-width: 960px)';

export const useNarrow = () => useMedia(narrowQuery);
export const usePhone = () => useMedia(phoneQuery);

export function toggleSidebar() {
  if (matchMedia(phoneQuery).matches) useView.setState(({ drawerOpen }) => ({ drawerOpen: !drawerOpen }));
  else setPreferences({ sidebarOpen: !usePreferences.getState().sidebarOpen });
}

export function usePanelShown(): boolean {
  const open = usePreferences(({ panelOpen }) => panelOpen);
  const maximised = useView((view) => view.maximised === 'panel');
  return useNarrow() ? maximised : open;
}

export function togglePanel() {
  const { panelOpen, panelTab } = usePreferences.getState();
  const shown = matchMedia(narrowQuery).matches ? useView.getState().maximised === 'panel' : panelOpen;
  if (!shown) return showPanel(panelTab);
  setPreferences({ panelOpen: false });
  focusSide(useView.getState().side);
}

export function toggleMaximised(part: 'terminal' | 'panel') {
  useView.setState(({ maximised }) => ({ maximised: maximised === part ? null : part }));
}

function showPanel(panelTab: PanelTab) {
  const covers = matchMedia(narrowQuery).matches || useView.getState().maximised === 'panel';
  setPreferences({ panelOpen: true, panelTab });
  useView.setState({ maximised: covers ? 'panel' : null });
}

/** Shows `panelTab` at the Task's current state. `togglePanel` shows it where the user left it. */
export function openPanel(panelTab: PanelTab) {
  showPanel(panelTab);
  useView.setState(({ panelRequests }) => ({ panelRequests: panelRequests + 1 }));
}

export function focusSide(side: 0 | 1) {
  useView.setState(({ focusRequests, maximised }) => ({
    side,
    focusRequests: focusRequests + 1,
    maximised: maximised === 'panel' ? null : maximised,
  }));
}

export const focusTerminal = (slot: SlotName) => focusSide(slot === 'planner' || slot === 'terminal1' ? 0 : 1);
