import type { WorkKind } from './vocabulary.ts';

/** What a Task in the phase `working` is doing. `{{agent}}` is the slot's label, and `{{round}}` the round's id. */
export const workCatalog: Record<WorkKind, string> = {
  startup: '{{agent}} is starting.',
  setup: "The worktree's setup command is running.",
  prompt: '{{agent}} is working on your request.',
  round: '{{agent}} is working on {{round}}.',
  question: '{{agent}} is answering a question on {{round}}.',
  check: "The Project's check is running on {{round}}.",
  review: '{{agent}} is reviewing {{round}}.',
  retry: '{{agent}} is being continued after an error.',
  subtasks: 'Its subtasks are running.',
  parent: 'It waits for its parent Task.',
};
