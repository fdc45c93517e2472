/** The comment that is being written in each Task. It is kept here, so that leaving the diff or the page loses no text. */
import type { SelectedLineRange } from '@pierre/diffs';
import { getQuotedLines } from '#shared/diff/patch';
import type { DiffScope } from '#protocol/review';
import { createDraftStore } from '../ui/draftStore.ts';
import type { DisplayedFile } from './useFiles.ts';

interface Lines {
  side: 'old' | 'new';
  first: number;
  last: number;
}

export interface Draft extends Lines {
  scope: DiffScope;
  path: string;
  /** Its own copy, because the file may change while the user writes. */
  patch: string;
  /** A new object each time the user picks lines in the diff. */
  opening: object;
}

/** In characters. The drafts of 30 Tasks fit in one store. */
const MAX_STORED_PATCH_LENGTH = 20_000;

/** Reduces a longer patch to the selected lines. */
function limitPatch(draft: Draft): Draft {
  const { patch, side, first, last } = draft;
  if (patch.length <= MAX_STORED_PATCH_LENGTH) return draft;
  const lines = (getQuotedLines(patch, side, first, last) ?? []).map((line) => `${side === 'old' ? '-' : '+'}${line}`);
  const selection = [`@@ -${first} +${first} @@`, ...lines].join('\n');
  return { ...draft, patch: selection.length <= MAX_STORED_PATCH_LENGTH ? selection : '' };
}

const useDrafts = createDraftStore<Partial<Record<string, Draft>>>('tandem.commentDrafts', {}, (drafts) =>
  Object.fromEntries(Object.entries(drafts).map(([task, draft]) => [task, draft && limitPatch(draft)])),
);
/** Separate from `useDrafts`, so that a keystroke does not re-render the diff. */
const useDraftTexts = createDraftStore<Partial<Record<string, string>>>('tandem.commentDraftTexts', {});

export const useCommentDraft = (task: string) => useDrafts((drafts) => drafts[task]);
export const useDraftText = (task: string) => useDraftTexts((texts) => texts[task] ?? '');

export const updateDraft = (task: string, draft: Draft | undefined) => useDrafts.setState({ [task]: draft });
export const setDraftText = (task: string, text: string) => useDraftTexts.setState({ [task]: text });

export function discardDraft(task: string) {
  updateDraft(task, undefined);
  setDraftText(task, '');
}

/** Starts a draft on `range`, or else on the first line of the file's first hunk. */
export function startDraft(task: string, file: DisplayedFile, scope: DiffScope, range?: SelectedLineRange) {
  const lines = range ? getSelectedLines(range) : getFirstLine(file);
  updateDraft(task, { scope, path: file.path, patch: file.patch ?? '', opening: {}, ...lines });
}

function getSelectedLines({ start, end, side, endSide = side }: SelectedLineRange): Lines {
  // Each side has its own line numbers, so a selection that spans both is reduced to its end.
  const ends = side === endSide ? [start, end] : [end];
  return { side: endSide === 'deletions' ? 'old' : 'new', first: Math.min(...ends), last: Math.max(...ends) };
}

function getFirstLine({
  parsed: {
    hunks: [hunk],
  },
}: DisplayedFile): Lines {
  const side = hunk?.additionCount ? 'new' : 'old';
  const line = (side === 'new' ? hunk?.additionStart : hunk?.deletionStart) ?? 1;
  return { side, first: line, last: line };
}
