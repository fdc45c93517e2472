import type * as z from 'zod';
import type { OperationResult, PathParameters } from '#shared/api-client';
import type { operations } from '#protocol/operations';
import type { OperationId } from '#protocol/routes';

type Input<Id extends OperationId> = (typeof operations)[Id] extends { input: infer Schema extends z.ZodType }
  ? z.output<Schema>
  : unknown;

/** One function for each operation. It gets the path's parameters and the validated input, in one object. */
export type Handlers = {
  [Id in OperationId]: (request: PathParameters<Id> & Input<Id>) => OperationResult<Id> | Promise<OperationResult<Id>>;
};
