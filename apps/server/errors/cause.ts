import { AppError, getErrorMessage } from '#protocol/errors';

/** The `detail` of an `AppError` that has one, else the message of `error`. */
export const getErrorCause = (error: unknown): string =>
  (error instanceof AppError && error.detail) || getErrorMessage(error);
