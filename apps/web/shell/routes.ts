/** The page's routes. `tandem` prints links to the first two. */
export const getTaskRoute = (id: string) => `/tasks/${id}`;
export const getProjectRoute = (id: string, tab?: 'archived' | 'settings') => `/projects/${id}${tab ? `/${tab}` : ''}`;
export const INBOX_ROUTE = '/';
export const SETTINGS_ROUTE = '/settings';
export const USAGE_ROUTE = '/usage';
