import { AppError } from '#protocol/errors';
import type { FastifyBaseLogger } from 'fastify';
import { toStorageError } from '../database/storage-errors.ts';
import { HostLostError, HostVersionError } from '../host/connection.ts';

/** Converts `thrown` to the error for a client or an agent. An unexpected error is logged and becomes `INTERNAL`. */
export function toAppError(thrown: unknown, logger: FastifyBaseLogger): AppError {
  const error = toStorageError(thrown);
  if (error instanceof AppError) return error;
  if (error instanceof HostVersionError) return new AppError('HOST_INCOMPATIBLE');
  if (error instanceof HostLostError)
    return new AppError('SLOT_NOT_LIVE', 'The Session Host has ended, and its terminals with it.');
  logger.error({ err: error });
  return new AppError('INTERNAL');
}
