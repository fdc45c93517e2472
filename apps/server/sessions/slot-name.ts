import { slotNames, type SlotName } from '#machines/vocabulary';
import { AppError } from '#protocol/errors';
import type { StoredTask } from '../database/task-repository.ts';

export function resolveSlotName({ derived }: StoredTask, rawInput: string): SlotName {
  const normalizedName = rawInput.replace(/\s/g, '').toLowerCase();
  const slot = slotNames.find((name) => name === normalizedName && derived.slots[name].state !== null);
  if (!slot) throw new AppError('SLOT_NOT_FOUND', `This Task has no slot "${rawInput}".`);
  return slot;
}
