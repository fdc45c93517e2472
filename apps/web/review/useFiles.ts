import type { FileDiffMetadata } from '@pierre/diffs';
import { useCallback, useMemo, useState } from 'react';
import type { ChangedFile, DiffListing, DiffScope } from '#protocol/review';
import { api } from '../api/client.ts';
import { showFailure } from '../ui/toasts.ts';
import { parseFile } from './codeView.ts';

export interface DisplayedFile extends ChangedFile {
  /** Null for a large patch until the user requests it. */
  patch: string | null;
  parsed: FileDiffMetadata;
}

const getFileKey = ({ version, oldPath, path }: ChangedFile) => JSON.stringify([version, oldPath, path]);

/** Creates a memoizing parser: a file that is unchanged since the previous listing keeps its object identity. */
function createParser() {
  let cache = new Map<string, DisplayedFile>();

  return (files: DiffListing['files'], fetched: ReadonlyMap<string, string>): DisplayedFile[] => {
    const next = new Map<string, DisplayedFile>();
    for (const file of files) {
      const key = getFileKey(file);
      const patch = file.patch ?? fetched.get(key) ?? null;
      const before = cache.get(key);
      const parsed = before?.patch === patch ? undefined : parseFile(file, patch ?? '');
      const shown = parsed ? { ...file, patch, parsed } : before;
      if (shown) next.set(key, shown);
    }
    cache = next;
    return [...next.values()];
  };
}

/** The parsed files of `listing`, and a function that fetches an omitted patch. */
export function useFiles(task: string, scope: DiffScope, listing: DiffListing | undefined) {
  const [fetched, setFetched] = useState<ReadonlyMap<string, string>>(new Map());

  const [parse] = useState(createParser);
  const files = useMemo(() => parse(listing?.files ?? [], fetched), [parse, listing, fetched]);

  const fetchPatch = useCallback(
    (file: DisplayedFile) => {
      if (file.patch !== null) return;
      api('diffFile', { id: task, ...scope, path: file.path }).then(
        ({ patch }) => setFetched((earlier) => new Map(earlier).set(getFileKey(file), patch)),
        showFailure,
      );
    },
    [task, scope],
  );
  return { files, fetchPatch };
}
