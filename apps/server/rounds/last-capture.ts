/** A Task's latest capture outlives its store, to pass its protected files on to the next capture. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Capture } from '../git/capture.ts';
import type { TaskPaths } from '../storage/task-paths.ts';
import { readCaptureFile } from './capture-file.ts';

const getLastCapturePath = (task: TaskPaths) => join(task.directory, 'last-capture.json');

export async function readLastCapture(task: TaskPaths): Promise<Capture | undefined> {
  const path = getLastCapturePath(task);
  return existsSync(path) ? readCaptureFile(path) : undefined;
}

export const saveLastCapture = (task: TaskPaths, capture: Capture): Promise<void> =>
  writeFileAtomic(getLastCapturePath(task), JSON.stringify(capture));
