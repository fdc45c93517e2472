/** The recovery policy: applies only the remedies that Tandem suggests, with no further faults. */
import { blockerCatalog } from '#machines/blocker-catalog';
import { PREFLIGHT_OK } from '#machines/selectors/permissions';
import { selectBlockers } from '#machines/selectors/blockers';
import * as commands from './commands/index.ts';
import { listSlots, findActiveProcess } from './model-state.ts';

/** Returns the event that a blocker's remedy sends, or undefined if there is none (`openTerminal` sends no event). */
export function createRemedyEvent({ code, slot, delivery }, round) {
  const { remedy } = blockerCatalog[code];
  return remedy && remedy !== 'openTerminal'
    ? { type: remedy, round, slot, delivery, preflightResult: PREFLIGHT_OK }
    : undefined;
}

const listResponseCommands = (slot) => [
  commands.launchProcess(slot),
  commands.stopProcess(slot),
  commands.submitDelivery(slot),
  commands.showFirstScreen(slot, 'idle'),
];
const responseCommands = {
  default: ['planner', 'executor'].flatMap(listResponseCommands),
  custom: ['terminal1', 'terminal2'].flatMap(listResponseCommands),
};

/** Returns the next command on the path to READY, if there is one. */
export function getRecoveryCommand(modelState) {
  const response = responseCommands[modelState.mode].find((command) => command.events(modelState).length > 0);
  if (response) return response;
  if (commands.stopShell.events(modelState).length > 0) return commands.stopShell;
  if (modelState.isRemovingWorktree) return commands.finishRemoval;

  const [blocker] = selectBlockers(modelState.system, modelState.derived);
  const { remedy } = blockerCatalog[blocker.code];
  const isResolvedInTerminal = remedy === 'openTerminal' || remedy === null;
  if (isResolvedInTerminal)
    return listSlots(modelState).includes(blocker.slot) ? commands.showScreen(blocker.slot, 'idle') : undefined;
  if (remedy !== 'markReady') return commands.user[remedy];
  const isAtPrompt = !['draft', 'loading'].includes(findActiveProcess(modelState, blocker.slot).screen);
  return isAtPrompt ? commands.markSlotReady(blocker.slot) : commands.showScreen(blocker.slot, 'idle');
}
