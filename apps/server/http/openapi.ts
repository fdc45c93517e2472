/**
 * Generates the OpenAPI document on a separate Fastify instance, so that the server's routes don't need these plugins.
 */
import swagger from '@fastify/swagger';
import Fastify from 'fastify';
import { jsonSchemaTransform, serializerCompiler, validatorCompiler } from 'fastify-type-provider-zod';
import { operations } from '#protocol/operations';
import type { OperationId } from '#protocol/routes';
import { version } from '#protocol/version';
import { getRouteOptions } from './route.ts';

export async function describeApi() {
  const app = Fastify().setValidatorCompiler(validatorCompiler).setSerializerCompiler(serializerCompiler);
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Tandem', version },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }],
    },
    transform: jsonSchemaTransform,
  });
  for (const id of Object.keys(operations) as OperationId[]) app.route({ ...getRouteOptions(id), handler() {} });
  await app.ready();
  return app.swagger();
}
