/** How @pierre/diffs is set up, and how a changed file becomes one of its items. */
import { preloadHighlighter, processFile, registerCustomTheme, type FileDiffMetadata } from '@pierre/diffs';
import type { CodeViewReactOptions } from '@pierre/diffs/react';
import { extractHunks, markInvisibleCharacters } from '#shared/diff/patch';
import type { ChangedFile } from '#protocol/review';

registerCustomTheme('light', () => import('@pierre/highlights/themes/github-light-high-contrast'), 'zed');
registerCustomTheme('dark', () => import('@pierre/highlights/themes/github-dark-high-contrast'), 'zed');

export const codeViewOptions = {
  // One small WebAssembly module for every language, and fast enough to need no worker.
  preferredHighlighter: 'highlights',
  theme: { light: 'light', dark: 'dark' },
  hunkSeparators: 'simple',
  diffIndicators: 'classic',
  stickyHeaders: true,
  layout: { paddingTop: 0, paddingBottom: 16, gap: 0 },
  // These duplicate values in review.css. The viewer uses them to position off-screen items.
  itemMetrics: { lineHeight: 19, diffHeaderHeight: 34 },
  unsafeCSS: ':host { --diffs-bg: var(--surface); }',
} satisfies CodeViewReactOptions<unknown, undefined>;

// Loads while the server computes the diff. If that fails, the viewer retries.
preloadHighlighter({ preferredHighlighter: 'highlights', themes: ['light', 'dark'], langs: [] }).catch(() => {});

const types = { added: 'new', deleted: 'deleted', modified: 'change', renamed: 'rename-changed' } as const;

/** The name comes from `path`, so the parser gets a fixed header and never sees Git's path quoting. */
export function parseFile({ path, status }: ChangedFile, patch: string): FileDiffMetadata | undefined {
  const parsed = processFile(
    `diff --git a/file b/file\n--- a/file\n+++ b/file\n${extractHunks(markInvisibleCharacters(patch))}`,
  );
  return parsed && { ...parsed, name: path, type: types[status] };
}

export const sides = { old: 'deletions', new: 'additions' } as const;
