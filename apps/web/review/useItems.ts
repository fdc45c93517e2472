import type { CodeViewDiffItem } from '@pierre/diffs';
import { useMemo } from 'react';
import { getLinesOfSide } from '#shared/diff/patch';
import type { Comment, DiffScope } from '#protocol/review';
import { sides } from './codeView.ts';
import type { DisplayedFile } from './useFiles.ts';

type Item = CodeViewDiffItem<Comment>;

/** The viewer re-renders an item only when its `version` changes, so the item of an unchanged file is cached. */
const itemCache = new WeakMap<DisplayedFile, { state: string; item: Item }>();
let lastVersion = 0;

/** The viewer shows an annotation with this line number above the file's first hunk. */
const FILE_LEVEL_LINE = 0;

/** A round's diff never changes. In the working tree a comment follows its lines, and stays if they change. */
function listAnnotations(comments: Comment[], scope: DiffScope, { path, patch }: DisplayedFile) {
  return comments
    .filter((comment) => comment.path === path && comment.round === scope.round && comment.part === scope.part)
    .map((comment) => {
      const firstLine = scope.round ? comment.line : (comment.currentLine ?? comment.line);
      const lastLine = firstLine + comment.code.length - 1;
      const lineNumber = getLinesOfSide(patch ?? '', comment.side).has(lastLine) ? lastLine : FILE_LEVEL_LINE;
      return { side: sides[comment.side], lineNumber, metadata: comment };
    });
}

export function useItems(
  files: DisplayedFile[],
  collapsedPaths: ReadonlySet<string>,
  comments: Comment[],
  scope: DiffScope,
) {
  return useMemo(
    () =>
      files.map((file): Item => {
        const collapsed = collapsedPaths.has(file.path) || file.parsed.hunks.length === 0;
        const annotations = listAnnotations(comments, scope, file);
        const state = JSON.stringify([collapsed, annotations]);

        const cached = itemCache.get(file);
        if (cached?.state === state) return cached.item;
        const item: Item = {
          id: file.path,
          type: 'diff',
          fileDiff: file.parsed,
          collapsed,
          annotations,
          version: ++lastVersion,
        };
        itemCache.set(file, { state, item });
        return item;
      }),
    [files, collapsedPaths, comments, scope],
  );
}
