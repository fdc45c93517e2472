import { AppError } from '#protocol/errors';

/** SQLITE_BUSY, _READONLY, _IOERR, _FULL and _CANTOPEN, and the errno codes for a full disk, quota or size limit. */
const TRANSIENT_ERROR_CODES = new Set<unknown>([5, 8, 10, 13, 14, 'ENOSPC', 'EDQUOT', 'EFBIG']);

/** SQLITE_CORRUPT and _NOTADB. */
const CORRUPTION_ERROR_CODES = new Set<unknown>([11, 26]);

/** Converts a storage failure to DATABASE_DAMAGED or STORAGE_FAILED. Returns any other `error` unchanged. */
export function toStorageError(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  const code = 'errcode' in error ? Number(error.errcode) & 0xff : 'code' in error && error.code;

  if (CORRUPTION_ERROR_CODES.has(code)) {
    return new AppError('DATABASE_DAMAGED', `tandem.db in the data folder can't be read (${error.message}).`);
  }
  if (!TRANSIENT_ERROR_CODES.has(code)) return error;
  return new AppError('STORAGE_FAILED', `The data folder can't be written (${error.message}), so nothing was changed.`);
}
