/** The rules by which a Conversation's record belongs to a directory. */
import type { RecordVerdict } from '#machines/vocabulary';
import { toCanonicalPath } from '../agents/canonical-path.ts';
import type { ConversationAdapter } from '../agents/conversation-adapter.ts';

export interface RecordLocation {
  verdict: RecordVerdict;
  /** With `wrongProject`: the directory that the Conversation belongs to, if its record names one. */
  directory?: string;
  /** A process outside the Task that has the Conversation open. */
  ownerPid?: number;
}

interface RecordQuery {
  home: string;
  id: string;
  /** The Task's working directory. */
  cwd: string;
  /** Maps a path under a former path of the Task's Project to its present location. */
  resolveMovedPath: (path: string) => string;
}

/** As the adapter's `checkRecord`, but a record that was written before the Project was relocated is valid too. */
export async function locateRecord(
  conversations: ConversationAdapter,
  { resolveMovedPath, ...query }: RecordQuery,
): Promise<RecordLocation> {
  const verdict = await conversations.checkRecord(query);
  const recordedDirectory = verdict === 'wrongProject' && (await conversations.findDirectory(query));
  if (!recordedDirectory) return { verdict };

  const directory = await toCanonicalPath(resolveMovedPath(recordedDirectory));
  return directory === query.cwd ? { verdict: 'valid' } : { verdict, directory };
}
