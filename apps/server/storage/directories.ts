import { join } from 'node:path';

export const getTasksDirectory = (dataDirectory: string): string => join(dataDirectory, 'tasks');

/** The directory of a Task's private files. It is deleted with the Task. */
export const getTaskDirectory = (dataDirectory: string, task: string): string =>
  join(getTasksDirectory(dataDirectory), task);

/** The directory of a Session's private files. It is deleted when the Session has ended. */
export const getSessionDirectory = (dataDirectory: string, task: string, session: string): string =>
  join(getTaskDirectory(dataDirectory, task), 'sessions', session);
