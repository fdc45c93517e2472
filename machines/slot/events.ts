import type { StabilizeMessage, UserEvent, WithDerivedState } from '../events.ts';

export type SlotMessage =
  | { type: 'slot.start'; agent?: string }
  | { type: 'slot.replace'; agent?: string }
  | { type: 'slot.stop' };

export type SlotChartEvent = WithDerivedState<Extract<UserEvent, { slot: string }> | SlotMessage | StabilizeMessage>;
