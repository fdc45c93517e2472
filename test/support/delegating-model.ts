/** A model script for a planner that delegates, and for its executors. It acts only on the text that a model receives. */
import type { ModelResponse, Script, Turn } from '../../fixtures/model/turn.ts';

export interface Assignment {
  /** Unique among the assignments. */
  instruction: string;
  /** The shell command with which the executor does the work. */
  command: string;
}

export interface DelegationPlan {
  assignments: Assignment[];
  /** The next round of a subtask that the merge queue has rejected. */
  repair?: Assignment;
}

const FINISH_INPUT = { title: 'Complete the assignments', summary: 'Every assignment is complete.' };
const END_OF_TURN = { text: 'Understood.' };

const listRounds = (text: string, pattern: RegExp): string[] =>
  (text.match(pattern) ?? []).flatMap((line) => line.match(/subtask-\d+\.round-\d+/g) ?? []);

/** Delegates every assignment, approves each report, and repairs each rejection. It makes one call in each response. */
export function createDelegatingPlanner({ assignments, repair }: DelegationPlan): Script {
  const pendingReviews = new Map<string, object>();

  return ({ lastUser, toolResult }): ModelResponse => {
    if (toolResult === undefined && !lastUser.startsWith('[Tandem]')) {
      const subtasks = assignments.map(({ instruction }, index) => ({ title: `Part ${index + 1}`, instruction }));
      return { tool: 'delegate', arguments: { subtasks, wait: true } };
    }

    const text = toolResult ?? lastUser;
    for (const round of listRounds(text, /\S+ is reported as done/g))
      pendingReviews.set(round, { verdict: 'approved' });
    for (const round of listRounds(text, /\S+ was rejected by the merge queue/g))
      pendingReviews.set(round, { verdict: 'changes-requested', next: repair?.instruction });

    const [review] = pendingReviews;
    if (!review) return text.includes('No subtask is open') ? { tool: 'finish', arguments: FINISH_INPUT } : END_OF_TURN;
    const [round, input] = review;
    pendingReviews.delete(round);
    return { tool: 'review', arguments: { round, ...input, wait: pendingReviews.size === 0 } };
  };
}

/** Runs the assignments as consecutive rounds of one executor. */
export function createSequentialPlanner({ assignments }: DelegationPlan): Script {
  return ({ step }): ModelResponse => {
    const [round, next] = [`round-${step}`, assignments[step]?.instruction];
    if (step === 0) return { tool: 'dispatch', arguments: { instruction: next, wait: true } };
    if (next) return { tool: 'review', arguments: { round, verdict: 'approved', next, wait: true } };
    return step === assignments.length ? { tool: 'finish', arguments: { round, ...FINISH_INPUT } } : END_OF_TURN;
  };
}

/** Runs the command of the assignment in the prompt, and reports the round as done. */
export function getExecutorResponse({ assignments, repair }: DelegationPlan, { lastUser, step }: Turn): ModelResponse {
  const round = /\[Tandem\] Round (round-\d+)/.exec(lastUser)?.[1];
  const assignment = [...assignments, repair].find(
    (candidate) => candidate && lastUser.includes(candidate.instruction),
  );
  if (!round || !assignment || step > 1) return END_OF_TURN;
  return step === 0
    ? { shell: assignment.command }
    : { tool: 'report', arguments: { round, status: 'done', summary: 'Ran the command.' } };
}

export const hasDelegateTool = ({ tools }: Turn): boolean => tools.some((tool) => tool.endsWith('delegate'));
