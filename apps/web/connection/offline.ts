import { createContext } from 'react';

/** True while the page shows the state that it had before it lost the server. */
export const OfflineContext = createContext(false);
