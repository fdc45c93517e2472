/** Runs commands on a scenario's model state, and checks the invariants after every step. */
import { findStepViolation, findStateViolation } from './invariants.ts';
import { applyModelEvent, createModelState } from './model-state.ts';

/** An invariant violation. Callers prepend the commands that led to it with `prependPath`. */
export class Counterexample extends Error {
  constructor(invariant: string, path: string[]) {
    super(
      [`${invariant}. It fails after:`, ...path.map((description, index) => `${index + 1}. ${description}`)].join('\n'),
    );
    Object.assign(this, { invariant, path });
  }

  prependPath(path) {
    return new Counterexample(this.invariant, [...path, ...this.path]);
  }
}

/** Lists the transitions that a step took, including the precondition that blocked it. */
export const listTransitions = ({ ruling, reactions }) => [
  ...(ruling ? [ruling.transition] : []),
  ...reactions.flatMap(({ transitions }) => transitions),
];

/** Runs `command`, then the scenario's `automaticCommands`. Returns undefined if `command` is not enabled. */
export function runCommand(scenario, initialState, command, charts) {
  const steps = [];
  let modelState = initialState;
  let events = command.events(modelState);
  if (events.length === 0 || modelState.lifecycle === 'deleted') return undefined;

  while (events) {
    for (const event of events) {
      const step = applyModelEvent(modelState, event, charts);
      const violation = findStepViolation(step) ?? (step.reactions.length > 0 && findStateViolation(step.after));
      if (violation) throw new Counterexample(violation, [command.description]);
      steps.push(step);
      modelState = step.after;
    }
    events = undefined;
    for (const next of scenario.automaticCommands)
      if (!events && next.events(modelState).length > 0) events = next.events(modelState);
  }
  return { command, steps, modelState, transitions: steps.flatMap(listTransitions) };
}

/** Runs `commands` from the initial state, in which the Task does not exist. */
export function runCommands(scenario, commands, charts) {
  const commandResults = [];
  for (const command of commands) {
    const path = commandResults.map((commandResult) => commandResult.command.description);
    try {
      const commandResult = runCommand(
        scenario,
        commandResults.at(-1)?.modelState ?? createModelState(scenario),
        command,
        charts,
      );
      if (!commandResult) throw new Counterexample('Each command of a path is enabled', [command.description]);
      commandResults.push(commandResult);
    } catch (error) {
      throw error instanceof Counterexample ? error.prependPath(path) : error;
    }
  }
  return commandResults;
}
