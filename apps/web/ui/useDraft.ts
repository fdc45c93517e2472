import { useShallow } from 'zustand/react/shallow';
import { createDraftStore } from './draftStore.ts';

/** Unsent dialog text by key. */
const useTexts = createDraftStore<Partial<Record<string, string>>>('tandem.dialogDrafts', {});

export function useDraft(key: string) {
  const text = useTexts((texts) => texts[key] ?? '');

  return {
    text,
    edit: (edited: string) => void useTexts.setState({ [key]: edited || undefined }),
    /** Call it after `text` was sent. A draft that has changed since then is kept. */
    discard() {
      if (useTexts.getState()[key] === text) useTexts.setState({ [key]: undefined });
    },
  };
}

/** The keys that start with `prefix` and have text, without that prefix. */
export const useDraftKeys = (prefix: string): string[] =>
  useTexts(
    useShallow((texts) =>
      Object.keys(texts).flatMap((key) =>
        key.startsWith(prefix) && texts[key]?.trim() ? key.slice(prefix.length) : [],
      ),
    ),
  );
