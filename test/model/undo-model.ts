/** The reference model of Undo and Redo: which rounds are undone, and which agents have yet to be told. */
const isNoteReceived = ({ type, isReceived }) => type === 'delivery.submitted' || isReceived === true;

/** `untold` has the agents with a pending note. Each lists the deliveries whose text was built before the note. */
export function trackUndo(modelState, before, event, entries) {
  const delivery = isNoteReceived(event) && before.derived.deliveries.find(({ id }) => id === event.delivery);
  modelState.untold = before.untold.filter(
    ({ slot, earlierIds }) =>
      !delivery || delivery.slot !== slot || delivery.kind === 'role' || earlierIds.includes(delivery.id),
  );

  const entry = entries.find(({ type, action }) => type === 'gitAction' && ['undo', 'redo'].includes(action));
  if (!entry) return;
  const { action, round, by } = entry;
  const earlierIds = before.derived.deliveries.filter(({ state }) => state === 'typing').map(({ id }) => id);
  modelState.undoneRounds = [
    ...before.undoneRounds.filter((id) => id !== round),
    ...(action === 'undo' ? [round] : []),
  ];
  modelState.untold = [
    ...modelState.untold.filter((note) => note.round !== round),
    ...['planner', 'executor'].filter((slot) => slot !== by).map((slot) => ({ slot, round, earlierIds })),
  ];
}

const formatNotes = (notes) => notes.map(({ slot, round }) => `${slot} ${round}`).join();

export const undoStateInvariants = {
  'The undone rounds are what the Timeline says': ({ system, undoneRounds }) =>
    system.actors.task.context.undoneRounds.join() === undoneRounds.join(),
  'The note of an Undo or a Redo is pending until a text that has it arrives': ({ system, untold }) =>
    formatNotes(system.actors.task.context.undoNotes) === formatNotes(untold),
  'No check overlaps a Git action that writes files': ({ gitAction, outbox }) =>
    !['undo', 'redo', 'update', 'resolve'].includes(gitAction) || outbox.every(({ type }) => type !== 'check'),
};

export const undoStepInvariants = {
  'An Undo or a Redo costs the executor no turn': ({ before, after, timelineEntries }) =>
    timelineEntries.every(({ action }) => action !== 'undo' && action !== 'redo') ||
    after.derived.deliveries.every(
      ({ id, slot }) => slot === 'planner' || before.derived.deliveries.some((old) => old.id === id),
    ),
};
