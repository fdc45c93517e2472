import { join } from 'node:path';

/** `server.json`, which contains the address of a data directory's running server. */
export interface ServerAddress {
  url: string;
  token: string;
  pid: number;
  /** The files that the server started from. Version 0.1.0 does not write it. */
  installationId?: string;
}

export const getServerFilePath = (dataDirectory: string): string => join(dataDirectory, 'server.json');
