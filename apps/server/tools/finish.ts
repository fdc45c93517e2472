import { selectResult } from '#machines/selectors/phase';
import type { ToolResult } from '#protocol/agent-call';
import type { StoredTask } from '../database/task-repository.ts';

/** The result of the `finish` tool. It names a check that did not pass, so that the planner does not claim otherwise. */
export function getFinishResult({ system, derived: { round, revision } }: StoredTask): ToolResult {
  const result = selectResult(system);
  const check = result ? result.check : 'running';
  const checkSentence =
    check && check !== 'passed' && `The Project's check is "${check}", so do not say that it passed.`;
  return {
    text: ['The Task is finished.', checkSentence, 'Tell the user what was done, and end your turn.']
      .filter(Boolean)
      .join(' '),
    data: { round: round?.id, status: round?.status, revision, check },
  };
}
