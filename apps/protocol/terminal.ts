/**
 * The protocol between a viewer and the Session Host, on `/api/sessions/:id/terminal`. Binary messages are terminal
 * bytes: output from the host, input from the viewer. Text messages are the JSON below.
 */
import * as z from 'zod';
import { MAX_COLUMNS, MAX_ROWS } from './limits.ts';

const size = { columns: z.int().min(2).max(MAX_COLUMNS), rows: z.int().min(2).max(MAX_ROWS) };

export const ViewerMessage = z.discriminatedUnion('type', [
  /** The viewer has rendered `bytes` more bytes of output. */
  z.object({ type: z.literal('ack'), bytes: z.int().min(0) }),
  /** The viewer's preferred size. `resumed` marks a reconnection, which doesn't make the viewer active. */
  z.object({ type: z.literal('show'), ...size, resumed: z.boolean() }),
  z.object({ type: z.literal('hide') }),
  /** Makes the viewer active, as a keystroke does. */
  z.object({ type: z.literal('fit') }),
]);
export type ViewerMessage = z.infer<typeof ViewerMessage>;

export const TerminalMessage = z.discriminatedUnion('type', [
  /** The next binary message resets and redraws the terminal. Unless `complete`, a snapshot with scrollback follows. */
  z.object({ type: z.literal('snapshot'), ...size, complete: z.boolean() }),
  z.object({ type: z.literal('resize'), ...size }),
  z.object({ type: z.literal('ended') }),
]);
export type TerminalMessage = z.infer<typeof TerminalMessage>;
