/** The scripted planner's decisions about subtasks. They don't depend on the language of a notice. */
import type { Delegation } from './script.ts';

export type ToolCall = [tool: string, input: Record<string, unknown>];

const OUTCOME_LINE_PATTERN = /^(?:\[Tandem\] )?(subtask-\d+\.round-\d+) (.*`review`.*)$/;

export const isSubtaskNotice = (notice: string): boolean => /^\[Tandem\] subtask-\d+\./.test(notice);

export const createDelegateCall = ({ subtasks }: Delegation): ToolCall => [
  'delegate',
  { subtasks: subtasks.map(({ title, instruction }) => ({ title, instruction })) },
];

/** One `review` for each outcome in `notice` that needs one: an approval of a report, and a repair of anything else. */
export function listReviewCalls(notice: string, { approval, rejection, repair }: Delegation): ToolCall[] {
  const [heading = ''] = notice.split('\n\n');
  return heading.split('\n').flatMap((line): ToolCall[] => {
    const [, round, outcome] = OUTCOME_LINE_PATTERN.exec(line) ?? [];
    if (!round || !outcome) return [];
    return outcome.includes('changes-requested')
      ? [['review', { round, verdict: 'changes-requested', summary: rejection, next: repair.instruction }]]
      : [['review', { round, verdict: 'approved', summary: approval }]];
  });
}
