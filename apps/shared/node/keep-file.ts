import { type FSWatcher, statSync, watch } from 'node:fs';

/** The delay before a removed file is restored. It lets a recursive removal of the parent directory finish first. */
const RESTORE_DELAY_MS = 250;

/** The interval of checks while the file can't be watched, or can't be restored. */
export const FILE_POLL_INTERVAL_MS = 1000;

export const getInode = (path: string): bigint | undefined =>
  statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;

/**
 * Calls `restore` whenever the file at `path` is removed or replaced, as by a cleaner of temporary files. `restore`
 * returns whether to keep watching. If it throws, it is called again. The watch doesn't keep the process alive.
 */
export function keepFile(path: string, restore: () => boolean | Promise<boolean>): void {
  const inode = getInode(path);
  let watcher: FSWatcher | undefined;
  let timer: NodeJS.Timeout | undefined;

  function scheduleCheck(delayMs: number): void {
    timer ??= setTimeout(() => void checkFile(), delayMs).unref();
  }

  function stopWatcher(): void {
    watcher?.close();
    watcher = undefined;
  }

  async function checkFile(): Promise<void> {
    timer = undefined;
    try {
      if (inode === undefined || getInode(path) !== inode) {
        stopWatcher();
        if (await restore()) keepFile(path, restore);
        return;
      }
    } catch {
      stopWatcher();
    }
    if (!watcher) scheduleCheck(FILE_POLL_INTERVAL_MS);
  }

  try {
    watcher = watch(path, { persistent: false }, () => scheduleCheck(RESTORE_DELAY_MS));
    watcher.on('error', () => {
      stopWatcher();
      scheduleCheck(RESTORE_DELAY_MS);
    });
  } catch {
    // The system's watches can be exhausted, and macOS can't watch a socket.
    scheduleCheck(FILE_POLL_INTERVAL_MS);
  }
}
