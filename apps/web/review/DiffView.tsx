import type { SelectedLineRange } from '@pierre/diffs';
import { CodeView, type CodeViewHandle, type CodeViewReactOptions } from '@pierre/diffs/react';
import { Columns2, WrapText } from 'lucide-react';
import { useCallback, useLayoutEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { formatNames } from '#shared/diff/notes';
import { sumLineCounts } from '#shared/diff/patch';
import type { Comment, DiffListing, DiffScope } from '#protocol/review';
import type { Task } from '#protocol/task';
import { IconButton } from '../ui/Button.tsx';
import { Notice } from '../ui/Notice.tsx';
import { useSize } from '../ui/useSize.ts';
import { codeViewOptions, sides } from './codeView.ts';
import { CommentCard } from './CommentCard.tsx';
import { Composer } from './Composer.tsx';
import { startDraft, useCommentDraft } from './drafts.ts';
import { useFeedback } from './feedback.ts';
import { LineCounts } from '../ui/LineCounts.tsx';
import { FileHeader, FileList } from './Files.tsx';
import { useMessages } from './messages.ts';
import { getDiffKey, scrollAnchors } from './scrollAnchors.ts';
import { UnsentComments } from './UnsentComments.tsx';
import { useFiles, type DisplayedFile } from './useFiles.ts';
import { useItems } from './useItems.ts';

/** From this width on, the file list has a column of its own and two sides of a diff fit beside it. */
const WIDE_PIXELS = 900;

/** Until the user chooses, `split` follows the width. */
const useLayout = create(persist<{ split?: boolean; wrap: boolean }>(() => ({ wrap: true }), { name: 'tandem.diff' }));

interface DiffViewProps {
  task: Task;
  scope: DiffScope;
  listing: DiffListing | undefined;
  /** Describes the diff. Shown after the file count. */
  caption?: string;
  /** Called when the user scrolls into the diff or starts a comment. */
  onRead?: () => void;
  /** Rendered above the files and scrolled with them, or in the side column of the wide layout. */
  children?: ReactNode;
}

/** A diff with its file list and comments. Only the lines on screen are in the page. */
export function DiffView({ task, scope, listing, caption, onRead, children }: DiffViewProps) {
  const t = useMessages();
  const [frame, size] = useSize();
  const wide = (size?.width ?? 0) >= WIDE_PIXELS;
  const { split = wide, wrap } = useLayout();
  const canComment = task.mode === 'default';

  const viewer = useRef<CodeViewHandle<Comment, undefined>>(null);
  const [collapsedPaths, setCollapsedPaths] = useState<ReadonlySet<string>>(new Set());
  const draft = useCommentDraft(task.id);
  const { files, fetchPatch } = useFiles(task.id, scope, listing);
  const feedback = useFeedback(task);
  const items = useItems(files, collapsedPaths, feedback.comments, scope);
  const byPath = useMemo(() => new Map(files.map((file) => [file.path, file])), [files]);

  const setCollapsed = useCallback((path: string, isCollapsed: boolean) => {
    setCollapsedPaths(
      (paths) => new Set(isCollapsed ? [...paths, path] : [...paths].filter((other) => other !== path)),
    );
  }, []);

  const openFile = useCallback(
    (file: DisplayedFile) => {
      fetchPatch(file);
      setCollapsed(file.path, false);
      viewer.current?.scrollTo({ type: 'item', id: file.path, align: 'start' });
    },
    [fetchPatch, setCollapsed],
  );

  const startComment = useCallback(
    (path: string, range?: SelectedLineRange | null) => {
      const file = byPath.get(path);
      if (file && range !== null) startDraft(task.id, file, scope, range);
    },
    [task.id, byPath, scope],
  );

  const diffKey = getDiffKey(task.id, scope);
  const [initialScroll] = useState(scrollAnchors.get(diffKey));

  function handleScroll(top: number) {
    scrollAnchors.set(diffKey, top > 0 ? viewer.current?.captureScrollAnchor() : undefined);
    if (top > 0) onRead?.();
  }

  const options = useMemo(
    (): CodeViewReactOptions<Comment, undefined> => ({
      ...codeViewOptions,
      initialScroll,
      diffStyle: split ? 'split' : 'unified',
      overflow: wrap ? 'wrap' : 'scroll',
      enableLineSelection: canComment,
      enableGutterUtility: canComment,
      onGutterUtilityClick: (range, { item }) => startComment(item.id, range),
      onLineSelectionEnd: (range, { item }) => startComment(item.id, range),
    }),
    [initialScroll, split, wrap, canComment, startComment],
  );

  const scopedDraft = draft && draft.scope.round === scope.round && draft.scope.part === scope.part ? draft : null;
  useLayoutEffect(() => {
    if (!scopedDraft) return viewer.current?.clearSelectedLines();
    const { path, side, first, last } = scopedDraft;
    viewer.current?.setSelectedLines({ id: path, range: { side: sides[side], start: first, end: last } });
    onRead?.();
  }, [scopedDraft, onRead]);

  const overview = (
    <div className="review-overview">
      {children}
      {listing?.incoming && (
        <Notice tone="warning">
          {t('diff.incoming', {
            authors: formatNames(listing.incoming.authors),
            paths: formatNames(listing.incoming.paths),
          })}
        </Notice>
      )}
      {listing?.unsearched && <Notice>{t('diff.unsearched', { paths: formatNames(listing.unsearched) })}</Notice>}
      {listing && listing.total > 0 && (
        <>
          <div className="review-summary row">
            <h3>{t('diff.files', { count: listing.total })}</h3>
            <LineCounts {...sumLineCounts(files)} />
            <span className="grow truncate muted">{caption}</span>
            <IconButton
              size="small"
              icon={WrapText}
              label={t('diff.wrap')}
              aria-pressed={wrap}
              onClick={() => useLayout.setState({ wrap: !wrap })}
            />
            <IconButton
              size="small"
              icon={Columns2}
              label={t('diff.split')}
              aria-pressed={split}
              onClick={() => useLayout.setState({ split: !split })}
            />
          </div>
          {listing.total > files.length && (
            <Notice tone="warning">{t('diff.cut', { shown: files.length, total: listing.total })}</Notice>
          )}
          <FileList files={files} onOpen={openFile} />
        </>
      )}
    </div>
  );
  const hasSideColumn = wide && files.length > 0;

  return (
    <div className="review-diff pane" ref={frame}>
      <div className="review-columns">
        {hasSideColumn && <div className="review-aside">{overview}</div>}
        <CodeView
          ref={viewer}
          className="review-code"
          containerRef={(element) => element?.setAttribute('tabindex', '0')}
          items={items}
          options={options}
          onScroll={handleScroll}
          renderCodeViewHeader={() => !hasSideColumn && overview}
          renderAnnotation={(...[{ metadata }]) => <CommentCard task={task} comment={metadata} />}
          renderCustomHeader={({ id }) => {
            const file = byPath.get(id);
            return (
              file && (
                <FileHeader
                  file={file}
                  isCollapsed={collapsedPaths.has(id)}
                  onToggle={() => setCollapsed(id, !collapsedPaths.has(id))}
                  onFetch={() => fetchPatch(file)}
                  onComment={canComment ? () => startComment(id) : undefined}
                />
              )
            );
          }}
        />
      </div>
      {draft ? <Composer task={task} draft={draft} /> : <UnsentComments task={task} comments={feedback.comments} />}
    </div>
  );
}
