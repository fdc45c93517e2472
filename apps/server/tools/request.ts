import type { Caller } from '#machines/events';
import { toInvalidInputError } from '#protocol/fields';
import { AppError } from '#protocol/errors';
import { tools, type AgentCall, type ToolInput, type ToolName } from '#protocol/tools';
import { isSameSecret, type Secrets } from '../secrets.ts';

/** The secret authenticates the Session. The chart checks whether it is still the slot's current Session. */
export function authenticateCaller(secrets: Secrets, { claims }: AgentCall): Caller {
  const { task, slot, session, generation, secret } = claims;
  if (!isSameSecret(secret, secrets.deriveSessionSecret(session, 'claims')) || !session.startsWith(`${task}-`))
    throw new AppError('CLAIMS_STALE');
  return { slot, session, generation };
}

export function parseToolInput<Name extends ToolName>(tool: Name, call: AgentCall): ToolInput<Name> {
  const parsed = tools[tool].input.safeParse(call.input);
  if (!parsed.success) throw toInvalidInputError(parsed.error);
  return parsed.data as ToolInput<Name>;
}
