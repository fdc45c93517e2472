import { withMutex } from '#shared/node/mutex';

/** The mutex of a working directory. A Commit or a Merge holds it. */
export const withDirectoryLock = <Result>(directory: string, action: () => Promise<Result>): Promise<Result> =>
  withMutex(`directory:${directory}`, action);

/** Resolves when every action that requested the lock of `directory` before this call has ended. */
export const waitForDirectoryLock = (directory: string): Promise<void> => withDirectoryLock(directory, async () => {});
