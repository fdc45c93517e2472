/** The context, types and delays of the Session chart. */
import { setup } from 'xstate';
import type { LaunchSpec, Output } from '../outputs.ts';
import type { Exit, ScreenClassification, TextId } from '../vocabulary.ts';
import type { SessionChartEvent } from './events.ts';

export interface SessionContext extends LaunchSpec {
  pid: number | null;
  requiresRoleInput: boolean;
  startupSeconds: number;
  hasOutput: boolean;
  reading: ScreenClassification | null;
  /** The start of the UUID in the terminal's title. */
  titlePrefix: string | null;
  /** The question that its dialog asks. */
  dialogText: TextId | null;
  /** The executor's context was cleared, and no delivery has repeated its role since. */
  isRoleLost: boolean;
  /** The user interrupted a turn, and has given no prompt since. */
  interrupted: boolean;
  exit: Exit | null;
  failure: TextId | null;
}

export const baseSetup = setup({
  types: {
    context: {} as SessionContext,
    input: {} as LaunchSpec,
    events: {} as SessionChartEvent,
    emitted: {} as Output,
  },
  delays: {
    /** A launch takes milliseconds, so this timeout only covers an unresponsive Session Host. */
    launchTimeout: 30_000,
    /** Several times the grace period between the Session Host's SIGTERM and SIGKILL. */
    stopTimeout: 20_000,
  },
});
