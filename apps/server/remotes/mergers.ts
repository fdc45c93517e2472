/** How the results of an operation that spans machines are combined. The first result is this server's. */
import { MAX_PAGE_SIZE } from '#protocol/limits';
import type { OperationId } from '#protocol/routes';
import type { Usage } from '#protocol/usage';
import type { OperationResult, Request } from '#shared/api-client';
import { addUsage, countTokens, sumUsage } from '#shared/usage';

type Merger<Id extends OperationId> = (
  results: [OperationResult<Id>, ...OperationResult<Id>[]],
  input: Request<Id>,
) => OperationResult<Id>;

const sortByTokens = <Row extends { usage: Usage }>(rows: Row[]) =>
  rows.toSorted((left, right) => countTokens(right.usage) - countTokens(left.usage));

export const mergers: { [Id in OperationId]?: Merger<Id> } = {
  quotaList: (results) => ({ quotas: results.flatMap(({ quotas }) => quotas) }),
  search: (responses, { limit }) => ({
    results: responses
      .flatMap(({ results }) => results)
      .sort((left, right) => left.rank - right.rank || right.at - left.at)
      .slice(0, limit),
    unindexedTaskCount: responses.reduce((sum, { unindexedTaskCount }) => sum + unindexedTaskCount, 0),
  }),
  usageGet(reports) {
    const agentGroups = Map.groupBy(
      reports.flatMap(({ agents }) => agents),
      ({ agent }) => agent,
    );
    const agents = [...agentGroups.values()].map((rows) =>
      rows.reduce((sum, { usage }) => ({ ...sum, usage: addUsage(sum.usage, usage) })),
    );
    return {
      ...reports[0],
      total: sumUsage(reports.map(({ total }) => total)),
      projects: sortByTokens(reports.flatMap(({ projects }) => projects)),
      tasks: sortByTokens(reports.flatMap(({ tasks }) => tasks)).slice(0, MAX_PAGE_SIZE),
      taskCount: reports.reduce((sum, { taskCount }) => sum + taskCount, 0),
      agents: sortByTokens(agents),
      quotas: reports.flatMap(({ quotas }) => quotas),
    };
  },
  workspaceTaskResumeAll: (results) => ({
    tasks: results.flatMap(({ tasks }) => tasks),
    refused: results.flatMap(({ refused }) => refused),
  }),
};
