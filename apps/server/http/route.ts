import * as z from 'zod';
import { operations, type Operation } from '#protocol/operations';
import { getRoute, type OperationId } from '#protocol/routes';
import { ErrorCodeName, Planner } from '#protocol/task';

export const ErrorResponse = z.object({
  error: z.object({
    code: ErrorCodeName,
    message: z.string(),
    detail: z.string().optional(),
    planner: Planner.optional(),
    target: z
      .object({ field: z.array(z.string()), task: z.object({ id: z.string(), title: z.string() }) })
      .partial()
      .optional(),
  }),
});

/** The Fastify route options of operation `id`, for both the server and the OpenAPI document. */
export function getRouteOptions(id: OperationId) {
  const { method, path } = getRoute(id);
  const { summary, input, output }: Operation = operations[id];
  const parameters = [...path.matchAll(/:(\w+)/g)].map(([, name]) => [name, z.string()]);

  return {
    method,
    url: path,
    schema: {
      operationId: id,
      summary,
      ...(id === 'login' && { security: [] }),
      ...(parameters.length > 0 && { params: z.object(Object.fromEntries(parameters)) }),
      ...(input && { [method === 'GET' ? 'querystring' : 'body']: input }),
      response: { 200: output, default: ErrorResponse },
    },
  };
}
