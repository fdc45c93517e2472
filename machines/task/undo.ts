/** The undo region of the Task chart: which rounds are undone, and which agent has yet to be told. */
import { assign, enqueueActions } from 'xstate';
import { rejectWhen } from '../engine/preconditions.ts';
import { requestDelivery } from '../outputs.ts';
import { listPendingDeliveries, isLive } from '../selectors/derived-state.ts';
import type { UndoNote } from '../vocabulary.ts';
import type { Arguments } from './setup.ts';
import { shellSetup } from './shells.ts';

/** The Undo or the Redo whose result the event is. */
function findEndedAction({ event }: Arguments) {
  const { action, request, round = '', by } = event.derived.gitAction ?? {};
  const isResult = 'request' in event && event.request === request;
  return isResult && (action === 'undo' || action === 'redo') ? { action, round, by } : undefined;
}

const isRoundUndone = ({ context, event }: Arguments) =>
  context.undoneRounds.some((round) => 'round' in event && round === event.round);

/** Whether the text of the delivery that the event names held `note`. */
const isCarried = (note: UndoNote, { event }: Arguments) =>
  (event.type !== 'delivery.returned' || event.isReceived) &&
  event.derived.deliveries.some(
    ({ id, slot, kind }) =>
      'delivery' in event && id === event.delivery && slot === note.slot && kind !== 'role' && id !== note.missedBy,
  );

export const undoSetup = shellSetup.extend({
  guards: {
    isRoundUndone,
    isRoundNotUndone: (task) => !isRoundUndone(task),
    isResultOfUndoOrRedo: (task) => findEndedAction(task) !== undefined,
    carriedUndoNote: (task) => task.context.undoNotes.some((note) => isCarried(note, task)),
  },
  actions: {
    recordUndoOrRedo: enqueueActions(({ context, event, enqueue }) => {
      const ended = findEndedAction({ context, event });
      if (!ended) return;
      const { action, round, by } = ended;
      const otherRounds = context.undoneRounds.filter((other) => other !== round);
      const notes = (['planner', 'executor'] as const)
        .filter((slot) => slot !== by)
        .map((slot): UndoNote => {
          const typing = listPendingDeliveries(event.derived, slot).find(({ state }) => state === 'typing');
          return { slot, round, action, missedBy: typing?.id ?? null };
        });
      enqueue.assign({
        undoneRounds: action === 'undo' ? [...otherRounds, round] : otherRounds,
        undoNotes: [...context.undoNotes.filter((note) => note.round !== round), ...notes],
      });

      // The executor acts only on Tandem's texts. The user can prompt the planner directly, so its note can't wait.
      const hasQueuedText = listPendingDeliveries(event.derived, 'planner').some(({ state }) => state === 'queued');
      if (by === 'user' && isLive(event.derived.slots.planner) && !hasQueuedText)
        enqueue.emit(requestDelivery({ slot: 'planner', kind: 'notice', notice: 'treeChanged', round }));
    }),
    clearCarriedUndoNotes: assign((task) => ({
      undoNotes: task.context.undoNotes.filter((note) => !isCarried(note, task)),
    })),
  },
});

export const undoHistory = undoSetup.createStateConfig({
  description: 'Which rounds are undone. Each agent reads of an Undo or a Redo in the next text that it is sent.',
  on: {
    undo: rejectWhen('isRoundUndone', 'ROUND_UNDONE'),
    redo: rejectWhen('isRoundNotUndone', 'NOTHING_TO_REDO'),
    'git.succeeded': { guard: 'isResultOfUndoOrRedo', actions: 'recordUndoOrRedo' },
    'delivery.submitted': { guard: 'carriedUndoNote', actions: 'clearCarriedUndoNotes' },
    'delivery.returned': { guard: 'carriedUndoNote', actions: 'clearCarriedUndoNotes' },
  },
});
