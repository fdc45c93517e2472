/**
 * A command is one action of the user, an agent or the environment. It uses relative references ("the current
 * round"), and `events` returns its events, or an empty array if it is not enabled.
 */

export const slotLabels = {
  planner: 'the planner',
  executor: 'the executor',
  terminal1: 'terminal 1',
  terminal2: 'terminal 2',
};

const commandsByDescription = new Map();

export function defineCommand(description, events) {
  if (!commandsByDescription.has(description))
    commandsByDescription.set(description, { description, events: (modelState) => [events(modelState) || []].flat() });
  return commandsByDescription.get(description);
}

/** Returns the Session of `slot` that is `age` generations before the current one. */
export function getSession({ derived }, slot, age) {
  const generation = derived.slots[slot].generation - age;
  return { slot, session: `t-${slot}-${generation}`, generation };
}

/** The preflight failures of a Conversation, each with its description and its fields of the preflight result. */
export const preflightFailures = {
  missing: { clause: 'whose record is missing', preflightFields: { record: 'missing' } },
  ambiguous: { clause: 'whose records disagree', preflightFields: { record: 'ambiguous' } },
  unreadable: { clause: 'whose record is unreadable', preflightFields: { record: 'unreadable' } },
  notPrimary: { clause: "that is a subagent's", preflightFields: { record: 'notPrimary' } },
  wrongProject: { clause: "that is another folder's", preflightFields: { record: 'wrongProject' } },
  taken: { clause: 'that another Task holds', preflightFields: { taken: true } },
  orphaned: { clause: 'beside an orphaned Session', preflightFields: { orphaned: true } },
};

export const getRoundFields = ({ round }) => ({ round: round?.id ?? 'round-0', text: 'summary' });
