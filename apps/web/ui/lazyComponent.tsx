import { useEffect, type ComponentType } from 'react';
import { create } from 'zustand';
import { LoadError, Loading } from './EmptyState.tsx';

/**
 * Creates a component whose module is loaded on first render. React's `lazy` shows its fallback for at least 300 ms,
 * ten times the load time from localhost.
 */
export function createLazyComponent<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
): ComponentType<Props> & { preload: () => void } {
  const useLoadState = create<{ Loaded?: ComponentType<Props>; error?: unknown }>(() => ({}));

  function loadComponent() {
    if (useLoadState.getState().Loaded) return;
    load().then(
      (Loaded) => useLoadState.setState({ Loaded }),
      (error: unknown) => useLoadState.setState({ error }),
    );
  }

  function LazyComponent(props: Props) {
    const { Loaded, error } = useLoadState();
    useEffect(loadComponent, []);

    if (Loaded) return <Loaded {...props} />;
    // A browser caches a failed import until the page is reloaded.
    return error ? <LoadError error={error} onRetry={() => location.reload()} /> : <Loading />;
  }

  return Object.assign(LazyComponent, { preload: loadComponent });
}
