/** The context, types and delays of the slot chart. */
import { setup } from 'xstate';
import type { Output } from '../outputs.ts';
import type { SlotName } from '../vocabulary.ts';
import type { SlotChartEvent } from './events.ts';

export interface SlotInput {
  task: string;
  slot: SlotName;
  agent: string;
}

export interface SlotContext extends SlotInput {
  /** Incremented as soon as a new Session is requested, which fences off the previous one while it is still ending. */
  generation: number;
  /** The latest Session that was launched. */
  session: string | null;
}

export interface Arguments {
  context: SlotContext;
  event: SlotChartEvent;
}

export const getOwnSlot = ({ context, event }: Arguments) => event.derived.slots[context.slot];

export const baseSetup = setup({
  types: { context: {} as SlotContext, input: {} as SlotInput, events: {} as SlotChartEvent, emitted: {} as Output },
  delays: { startupTimeout: (slot) => getOwnSlot(slot).startupSeconds * 1000 },
});
