import { createLazyComponent } from '../ui/lazyComponent.tsx';

/** The viewer is most of these tabs' code. As a separate chunk, it loads while the server computes the diff. */
export const LazyDiffView = createLazyComponent(async () => (await import('./DiffView.tsx')).DiffView);
