/** The Fastify instance: authentication, validation, errors and the page. The plugins add the API's routes. */
import type { IncomingMessage } from 'node:http';
import fastifyStatic from '@fastify/static';
import Fastify, { type FastifyInstance, type FastifyReply } from 'fastify';
import type * as z from 'zod';
import { toInvalidInputError } from '#protocol/fields';
import { AppError } from '#protocol/errors';
import { getRoute } from '#protocol/routes';
import { toAppError } from '../errors/to-app-error.ts';
import { getBuiltFilePath } from '../installation.ts';
import { getLoggerOptions } from '../log-file.ts';
import { describeApi } from './openapi.ts';

/** WebAssembly is allowed for the highlighter of diffs. */
const securityHeaders = {
  'content-security-policy':
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
};

/** Converts a Fastify error with a status below 500. Returns undefined for any other `error`. */
function toRequestError(error: unknown): AppError | undefined {
  // Fastify also sets `statusCode` on the application errors that schema validation returns.
  if (!(error instanceof Error) || error instanceof AppError) return undefined;
  if (!('statusCode' in error && Number(error.statusCode) < 500)) return undefined;
  return new AppError(error.statusCode === 413 ? 'TOO_LARGE' : 'INVALID_INPUT', `${error.message.replace(/\.$/, '')}.`);
}

interface AppOptions {
  dataDirectory: string;
  /** Each check throws an `AppError` to reject the request. */
  access: Record<'checkOrigin' | 'checkToken', (request: IncomingMessage) => void>;
  /** Requests wait for this promise. */
  ready: Promise<unknown>;
}

const requiresToken = (routeUrl = '') => routeUrl.startsWith('/api/') && routeUrl !== getRoute('login').path;

export function createApp({ dataDirectory, access, ready }: AppOptions) {
  const sendError = (error: unknown, _request: unknown, reply: FastifyReply) => {
    const appError = toRequestError(error) ?? toAppError(error, reply.server.log);
    void reply.status(appError.status).send(appError.toJSON());
  };
  const app: FastifyInstance = Fastify({
    forceCloseConnections: true,
    exposeHeadRoutes: false,
    frameworkErrors: sendError,
    logger: getLoggerOptions(dataDirectory),
    childLoggerFactory: () => requestLogger,
  });
  // Fastify writes URLs to a request's logger, and no request may reach `server.log`.
  const requestLogger = app.log.child({}, { level: 'silent' });

  // An operation without input accepts any JSON body, or none.
  const parseJson = app.getDefaultJsonParser('error', 'error');
  app.addContentTypeParser<string>('application/json', { parseAs: 'string' }, (request, body, done) => {
    void parseJson(request, body || '{}', done);
  });
  app.setValidatorCompiler<z.ZodType>(({ schema }) => (data) => {
    const result = schema.safeParse(data ?? {});
    return result.success ? { value: result.data } : { error: toInvalidInputError(result.error) };
  });
  // Responses are checked against their schemas at compile time, so they are not validated here.
  app.setSerializerCompiler(() => (response) => JSON.stringify(response));
  app.setErrorHandler(sendError);
  app.addHook('onRequest', async (request, reply) => {
    reply.headers(securityHeaders);
    access.checkOrigin(request.raw);
    await ready;
    if (requiresToken(request.routeOptions.url)) access.checkToken(request.raw);
  });

  app.get('/api/openapi.json', async () => describeApi());

  void app.register(fastifyStatic, {
    root: getBuiltFilePath('web/assets'),
    prefix: '/assets/',
    maxAge: '1y',
    immutable: true,
    decorateReply: false,
  });
  void app.register(fastifyStatic, { root: getBuiltFilePath('web'), wildcard: false, globIgnore: ['assets/**'] });
  app.setNotFoundHandler((request, reply) => {
    if (request.method !== 'GET' || /^\/(api|assets)\b/.test(request.url)) throw new AppError('NOT_FOUND');
    return reply.sendFile('index.html');
  });
  return app;
}
