import type { Tandem } from './tandem.ts';

/** A READY Task whose scripted agents the test drives, one step of a round at a time. */
export async function createReviewFixture(tandem: Tandem, request = {}) {
  const { id, cwd, worktree } = await tandem.createReadyTask(request);
  const [planner, executor] = [tandem.scripted.getAgent(id, 'planner'), tandem.scripted.getAgent(id, 'executor')];
  const getCurrentRoundId = async () => (await tandem.getTask(id)).round!.id;

  async function callTool(agent, tool, input) {
    const { refused, text } = await agent.call(tool, input);
    if (refused) throw new Error(text);
    return text;
  }

  return {
    id,
    cwd,
    worktree,
    executor,
    /** Resolves when the executor has the instruction. */
    async dispatch(instruction = 'Do the work.') {
      await tandem.waitUntilIdle(id);
      await callTool(planner, 'dispatch', { instruction });
      await tandem.waitUntil(id, ({ round }) => round!.delivery === 'submitted');
    },
    /** Resolves when the round's end has been captured. */
    async report(summary = 'It is done.', status = 'done') {
      const round = await getCurrentRoundId();
      await callTool(executor, 'report', { round, status, summary });
      await tandem.api('roundEvidence', { id, round });
    },
    async review(verdict = 'approved', summary = '') {
      const round = await getCurrentRoundId();
      await callTool(planner, 'review', { round, verdict, summary });
      await tandem.api('roundEvidence', { id, round });
    },
    callChangesTool: (input = {}) => callTool(planner, 'changes', input),
    getEvidence: (round = 'round-1') => tandem.api('roundEvidence', { id, round }),
    /** The paths in a diff. */
    listDiffPaths: async (scope = {}) => (await tandem.api('diffGet', { id, ...scope })).files.map(({ path }) => path),
    /** Lists the prompts submitted to the planner. */
    listPlannerPrompts: () => tandem.scripted.listPrompts({ task: id, slot: 'planner' }),
  };
}
