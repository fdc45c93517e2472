import type * as z from 'zod';
import type { operations } from '#protocol/operations';
import { AppError, type ErrorBody } from '#protocol/errors';
import { getRoute, type OperationId, type RouteOf } from '#protocol/routes';

type Operations = typeof operations;

type NamesIn<Path> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Name | NamesIn<Rest>
  : Path extends `${string}:${infer Name}`
    ? Name
    : never;

export type PathParameters<Id extends OperationId> = Record<NamesIn<RouteOf<Id>>, string>;

/** An operation's path parameters and its input, in one object. The input is a GET's query, and otherwise the body. */
export type Request<Id extends OperationId> = PathParameters<Id> & {
  /** The machine that runs the operation, if no id in the request implies one. */
  machine?: string;
} & (Operations[Id] extends { input: infer Schema extends z.ZodType } ? z.input<Schema> : unknown);

export type OperationResult<Id extends OperationId> = z.output<Operations[Id]['output']>;

export type Client = <Id extends OperationId>(id: Id, request: Request<Id>) => Promise<OperationResult<Id>>;

/** Carries one request to the server, with the token. */
export type Transport = (request: {
  method: string;
  path: string;
  body?: string;
}) => Promise<{ ok: boolean; json: unknown }>;

/** A typed client of the API. It throws an `AppError` for each unsuccessful response. */
export function createClient(transport: Transport): Client {
  return async <Id extends OperationId>(id: Id, request: Request<Id>) => {
    const route = getRoute(id);
    const input = new Map(Object.entries<unknown>(request).filter(([, value]) => value !== undefined));
    const path = route.path.replace(/:(\w+)/g, (_, name: string) => {
      const value = String(input.get(name));
      input.delete(name);
      return encodeURIComponent(value);
    });
    const query = new URLSearchParams([...input].map(([name, value]) => [name, String(value)]));

    const { ok, json } = await transport(
      route.method === 'GET'
        ? { method: 'GET', path: input.size > 0 ? `${path}?${query}` : path }
        : { method: route.method, path, body: JSON.stringify(Object.fromEntries(input)) },
    );
    // The server serializes responses with the same schemas, so they are not validated again.
    if (ok) return json as OperationResult<Id>;
    const { error } = json as ErrorBody;
    throw new AppError(error.code, error.detail, error.planner, error.target);
  };
}
