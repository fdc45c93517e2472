/** A feature of the server as a Fastify plugin. */
import type { FastifyInstance, FastifyPluginAsync, FastifyRequest } from 'fastify';
import { AppError } from '#protocol/errors';
import { MAX_IMAGE_BYTES, MAX_REQUEST_BYTES } from '#protocol/limits';
import { operations, type Operation } from '#protocol/operations';
import type { OperationId } from '#protocol/routes';
import type { EffectHandlers } from '../runtime/effects.ts';
import type { Handlers } from './handlers.ts';
import { getRouteOptions } from './route.ts';

type EffectType = keyof EffectHandlers;

interface Feature<Id extends OperationId, Type extends EffectType> {
  routes?: Pick<Handlers, Id>;
  effects?: Pick<EffectHandlers, Type>;
  /** Runs once the port is bound. Unlike an error in Fastify's `onListen` hook, its error fails the startup. */
  start?: () => unknown;
}

type Input = Record<string, unknown>;

export interface OperationCall {
  id: OperationId;
  /** The path's parameters and the validated input. */
  input: Input;
  /** The `machine` that any request can have in its query or its body. */
  machine: string | undefined;
  runLocally: (input: Input) => unknown;
}

/** Runs an operation on the machine that it is for. */
export type Dispatch = (call: OperationCall) => unknown;

type RoutesPlugin = FastifyPluginAsync<{ dispatch: Dispatch }>;

type Plugin<Id extends OperationId = never, Type extends EffectType = never> = RoutesPlugin & Feature<Id, Type>;

/** The operation ids or effect types that one of `Plugins` handles. */
type HandledKeys<Plugins extends Plugin, Key extends 'routes' | 'effects'> = Plugins extends unknown
  ? keyof NonNullable<Plugins[Key]>
  : never;

type UnhandledKeys<Plugins extends Plugin> =
  | Exclude<OperationId, HandledKeys<Plugins, 'routes'>>
  | Exclude<EffectType, HandledKeys<Plugins, 'effects'>>;

/** Accepts any value if `Keys` is empty. Otherwise the type error lists `Keys`. */
type Exhaustive<Keys> = [Keys] extends [never] ? unknown : { unhandled: Keys };

const machineByRequest = new WeakMap<FastifyRequest, string>();

/** Runs before validation, since `machine` is in no operation's schema. */
async function extractMachine(request: FastifyRequest): Promise<void> {
  for (const fields of [request.query, request.body]) {
    if (typeof fields !== 'object' || fields === null || !('machine' in fields)) continue;
    const { machine } = fields;
    delete fields.machine;
    if (typeof machine === 'string') machineByRequest.set(request, machine);
    else if (machine !== null) throw new AppError('INVALID_INPUT', 'machine: is not one name.');
  }
}

function addOperation(
  app: FastifyInstance,
  id: OperationId,
  runLocally: OperationCall['runLocally'],
  dispatch: Dispatch,
): void {
  const route = getRouteOptions(id);
  const { input }: Operation = operations[id];
  const inputSource = route.method === 'GET' ? 'query' : 'body';

  app.route({
    ...route,
    bodyLimit: id === 'workspaceTaskSaveImage' ? 2 * MAX_IMAGE_BYTES : MAX_REQUEST_BYTES,
    preValidation: extractMachine,
    handler: async (request) =>
      dispatch({
        id,
        input: { ...(input && (request[inputSource] as Input)), ...(request.params as Input) },
        machine: machineByRequest.get(request),
        runLocally,
      }),
  });
}

/** Returns a Fastify plugin that adds a route for each handler in `feature.routes`. */
export function definePlugin<Id extends OperationId = never, Type extends EffectType = never>(
  feature: Feature<Id, Type>,
): Plugin<NoInfer<Id>, NoInfer<Type>> {
  const addRoutes: RoutesPlugin = async (app, { dispatch }) => {
    for (const [id, handler] of Object.entries(feature.routes ?? {}))
      addOperation(app, id as OperationId, handler as OperationCall['runLocally'], dispatch);
  };
  return Object.assign(addRoutes, feature);
}

/** Registers `plugins` with `app`. An operation or an effect that none handles is a type error, which names it. */
export function registerPlugins<const Plugins extends readonly Plugin[]>(
  app: FastifyInstance,
  dispatch: Dispatch,
  plugins: Plugins & Exhaustive<`${UnhandledKeys<Plugins[number]>}`>,
) {
  for (const plugin of plugins) void app.register(plugin, { dispatch });
  return {
    effectHandlers: Object.assign({}, ...plugins.map(({ effects }) => effects)) as EffectHandlers,
    startPlugins: () => Promise.all(plugins.map(async ({ start }) => start?.())),
  };
}
