import { create } from 'zustand';
import { usePreferences, type PanelTab } from '../shell/preferences.ts';
import { useView } from '../shell/view.ts';

/**
 * Creates a hook for state of the panel's `tab`, per Task, that outlives the tab's component. A request to open `tab`,
 * such as a blocker's remedy, applies `resetState` to it.
 */
export function createPanelStateHook<State>(tab: PanelTab, initialState: State, resetState: (state: State) => State) {
  const useStates = create<Record<string, State>>(() => ({}));

  useView.subscribe(({ panelRequests }, previous) => {
    if (panelRequests === previous.panelRequests || usePreferences.getState().panelTab !== tab) return;
    useStates.setState((states) =>
      Object.fromEntries(Object.entries(states).map(([taskId, state]) => [taskId, resetState(state)])),
    );
  });

  function usePanelState(taskId: string) {
    const updateState = (update: (state: State) => State) =>
      useStates.setState((states) => ({ [taskId]: update(states[taskId] ?? initialState) }));
    return [useStates((states) => states[taskId] ?? initialState), updateState] as const;
  }

  const setState = (taskId: string, state: State) => useStates.setState({ [taskId]: state });
  return Object.assign(usePanelState, { setState });
}
