import * as z from 'zod';

/** A terminal's state as the Session Host reports it. The server's adapters classify it. */
export const Screen = z.object({
  /** Increases when any other field changes, and on each keystroke. A conditional write passes it as `ifVersion`. */
  version: z.number(),
  columns: z.number(),
  /** The viewport, a string per row, without trailing blanks. */
  lines: z.array(z.string()),
  cursor: z.object({
    column: z.number(),
    row: z.number(),
    visible: z.boolean(),
    /** Whether the text at the cursor is dim, as a placeholder is and a draft is not. */
    dim: z.boolean(),
    /** Set if all text from the cursor to the row's end has one foreground colour, other than the default. */
    color: z.enum(['gray', 'chromatic']).optional(),
  }),
  title: z.string(),
  /** The payload of the program's latest OSC 7501 status signal, such as `state=idle`. */
  status: z.string().nullable(),
  bracketedPaste: z.boolean(),
});
export type Screen = z.infer<typeof Screen>;
