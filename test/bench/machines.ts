/** Other machines, each a real Tandem behind its own sshd on loopback. */
import { measureRemoteEcho, REMOTE_ECHO_ROW } from './remote-echo.ts';
import { measureRemoteInbox, remoteInboxRows } from './remote-inbox.ts';
import type { Section } from './section.ts';

export const measureMachines: Section = async ({ quick, isSelected }) => [
  ...(isSelected(REMOTE_ECHO_ROW) ? [await measureRemoteEcho(quick)] : []),
  ...(Object.values(remoteInboxRows).some(isSelected) ? await measureRemoteInbox(quick) : []),
];
