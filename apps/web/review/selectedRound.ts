import { createPanelStateHook } from '../panel/usePanelState.ts';

// A request to open the tab, such as a blocker's remedy, is about the current round.
export const useSelectedRound = createPanelStateHook<string | null>('rounds', null, () => null);
