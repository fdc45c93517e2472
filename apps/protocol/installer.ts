/**
 * The protocol between a server and the installer that it runs on another machine, over the standard input and output
 * of `ssh`. Each message is one line of JSON. The installer's lines have a prefix, since a shell's startup files can print.
 */
export const MESSAGE_PREFIX = 'tandem-installer:';

/** In the data directory: a link to the socket of the SSH agent that the current connection forwards, if it does. */
export const FORWARDED_AGENT_LINK = 'forwarded-agent.sock';

export interface Archive {
  entries: { path: string; isExecutable: boolean; size: number }[];
  /** The contents of `entries`, concatenated and compressed with gzip. */
  base64: string;
}

/** The answer to `probed`. */
export interface InstallRequest {
  /** Absent if the machine has the build. */
  archive?: Archive;
  /** Whether a running server of the same version and another installation is replaced. */
  replace: boolean;
}

export type InstallerMessage =
  | { type: 'missing'; program: 'node' | 'git'; version: string }
  /** `tokenDigest` identifies the data directory. */
  | { type: 'probed'; hasBuild: boolean; tokenDigest: string | null }
  | { type: 'installed' }
  | { type: 'started'; socketPath: string; token: string }
  | { type: 'failed'; cause: string };
