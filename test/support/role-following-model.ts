/** A model script that follows the planner's role through three rounds, of which the last is approved. */
import type { Script } from '../../fixtures/model/turn.ts';

/** For a scripted executor. */
export const threeRounds = [1, 2, 3].map((number) => ({
  instruction: `Write version ${number}.`,
  files: { 'work.txt': `version ${number}\n` },
  report: `Wrote version ${number}.`,
}));

export const followPlannerRole: Script = ({ lastUser, toolResult }) => {
  if (lastUser.includes('There is no work yet')) return { text: 'Understood.' };
  if (toolResult === undefined)
    return { tool: 'dispatch', arguments: { instruction: threeRounds[0].instruction, wait: true } };

  // A round is judged only if the result holds its diff.
  const number = Number(/\+version (\d)/.exec(toolResult)?.[1]);
  if (!number) return { text: 'The work is complete.' };
  const round = `round-${number}`;
  const next = threeRounds[number]?.instruction;
  return next
    ? { tool: 'review', arguments: { round, verdict: 'changes-requested', next, wait: true } }
    : { tool: 'finish', arguments: { round, title: 'Write the work', summary: 'It has three versions.' } };
};
