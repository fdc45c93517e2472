/** Stores for text that the user has not sent. They outlive a reload and the tab, and all tabs share them. */
import { create } from 'zustand';
import { createJSONStorage, persist, type StateStorage } from 'zustand/middleware';

/** The characters of one store. A browser allows about 5 million for an origin, the token and preferences included. */
const MAX_STORED_LENGTH = 800_000;

/** The stores whose state is in memory only, because it is over `MAX_STORED_LENGTH` or the browser's quota. */
const unsavedStores = new Set<string>();

addEventListener('beforeunload', (event) => {
  if (unsavedStores.size > 0) event.preventDefault();
});

const storage: StateStorage = {
  getItem: (name) => localStorage.getItem(name),
  removeItem: (name) => localStorage.removeItem(name),
  setItem(name, value) {
    unsavedStores.add(name);
    if (value.length > MAX_STORED_LENGTH) return;
    try {
      localStorage.setItem(name, value);
      unsavedStores.delete(name);
    } catch {
      // QuotaExceededError: `name` stays in `unsavedStores`.
    }
  },
};

export function createDraftStore<State extends object>(
  name: string,
  initialState: State,
  partialize = (state: State) => state,
) {
  const useStore = create(
    persist(() => initialState, {
      name,
      storage: createJSONStorage(() => storage),
      partialize,
      // The default merge would keep a draft that another tab has discarded.
      merge: (stored) => ({ ...initialState, ...(stored as State | undefined) }),
    }),
  );
  // `key` is null when the storage was cleared.
  addEventListener('storage', ({ key }) => {
    if ((key === name || key === null) && !unsavedStores.has(name)) void useStore.persist.rehydrate();
  });
  return useStore;
}
