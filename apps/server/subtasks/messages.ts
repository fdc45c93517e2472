/** Delivers the messages between a parent and its child Tasks. */
import type { InterTaskEvent } from '#machines/subtask/events';
import type { TextId } from '#machines/vocabulary';
import type { TextRepository } from '../database/text-repository.ts';
import type { EffectHandlers } from '../runtime/effects.ts';
import type { Runtime } from '../runtime/runtime.ts';

export interface MessageDependencies {
  runtime: Runtime;
  texts: TextRepository;
}

function listTextIds(event: InterTaskEvent): TextId[] {
  if (event.type === 'subtask.updated') return event.notes;
  return event.type === 'parent.updated' ? [] : [event.text];
}

/** The handler submits the event before its first `await`, so messages arrive in the order of the outbox. */
export const createMessageEffects = ({ runtime, texts }: MessageDependencies) =>
  ({
    async sendToTask({ task: sender, effect: { taskId, event }, commitResult, commitToTask }) {
      if (!runtime.find(taskId)) {
        const subtask = sender.derived.subtasks.find(({ childId }) => childId === taskId);
        if (subtask) await commitResult({ type: 'subtask.lost', subtask: subtask.name });
        return;
      }
      function copyTexts(): void {
        for (const id of listTextIds(event)) texts.replace(taskId, { id, content: texts.read(sender.id, id) ?? '' });
      }
      await commitToTask(taskId, { event, onAccepted: copyTexts });
    },
  }) satisfies Partial<EffectHandlers>;
