import * as z from 'zod';

/** The name of a model or of an effort level. It reaches the CLI as one argument, and the CLI decides whether it is valid. */
export const ModelValue = z
  .string()
  .trim()
  .min(1, 'is empty')
  .max(200, 'is longer than 200 characters')
  .regex(/^\P{Cc}*$/u, 'has a control character');

/** An absent field leaves the choice to the agent's arguments and its own settings. */
export const ModelSelection = z.object({ model: ModelValue.optional(), effort: ModelValue.optional() });
export type ModelSelection = z.infer<typeof ModelSelection>;
