import { useLocationProperty } from 'wouter/use-browser-location';

/** Whether the current path is `route` or below it. Unlike `useRoute`, it re-renders only when the result changes. */
export const useIsActiveRoute = (route: string): boolean =>
  useLocationProperty(() => `${location.pathname}/`.startsWith(`${route}/`));
