/** Tells an agent which rounds were undone or redone since its last text. */
import type { Language, UndoNote } from '#machines/vocabulary';

const templates: Record<Language, Record<UndoNote['action'], (round: string) => string>> = {
  en: {
    undo: (round) => `${round} was undone: its changes are no longer in the working tree.`,
    redo: (round) => `${round} was redone: its changes are in the working tree again.`,
  },
  'zh-CN': {
    undo: (round) => `${round} 已被撤销：它的改动已不在工作区中。`,
    redo: (round) => `${round} 已被重做：它的改动已回到工作区中。`,
  },
};

/** The planner is told only of the user's Undo, and would otherwise take the missing changes for a fault. */
const plannerAdvice: Record<Language, string> = {
  en: "That was the user's decision: do not have the work done again unless they ask.",
  'zh-CN': '这是用户的决定：除非用户要求，不要重新安排这项工作。',
};

export function appendUndoNotes(language: Language, prompt: string, notes: UndoNote[]): string {
  if (notes.length === 0) return prompt;
  const sentences = notes.flatMap(({ action, round, slot }) => [
    templates[language][action](round),
    ...(slot === 'planner' && action === 'undo' ? [plannerAdvice[language]] : []),
  ]);
  return `${prompt}\n\n[Tandem] ${sentences.join(' ')}`;
}
