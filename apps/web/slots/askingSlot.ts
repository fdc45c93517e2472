import type { SlotName } from '#machines/vocabulary';
import type { Task } from '#protocol/task';

/** The slot whose terminal waits for the user's input, if there is one. */
export const findAskingSlot = ({ concerns }: Task): SlotName | undefined =>
  concerns.find(({ needsUser, remedy }) => needsUser && (remedy === 'openTerminal' || remedy === 'markReady'))?.slot ??
  undefined;
