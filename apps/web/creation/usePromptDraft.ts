import type { CustomPrompt } from '#protocol/project';
import { createDraftStore } from '../ui/draftStore.ts';
import { trackFormChanges } from '../ui/useFormChanges.ts';

const usePromptChanges = createDraftStore<Partial<Record<string, Partial<CustomPrompt>>>>('tandem.promptDrafts', {});

/** Like `useFormChanges`, but the changes are stored under `key` until they are cleared. */
export function usePromptDraft(key: string, saved: CustomPrompt) {
  const changes = usePromptChanges((drafts) => drafts[key]);
  return trackFormChanges(saved, changes ?? {}, (update) =>
    usePromptChanges.setState((drafts) => ({ [key]: update(drafts[key] ?? {}) })),
  );
}
