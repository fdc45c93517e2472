/** The parts from which event schemas are built. */
import * as z from 'zod';

export const defineEvent = <const Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

/** The id of a text that is stored separately. */
export const text = z.string();
export const session = z.string();
export const delivery = z.string();
export const round = z.string();
export const conversation = z.string();
/** A subtask's name in its parent, such as `subtask-2`. */
export const subtask = z.string();
