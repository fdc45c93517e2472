import { sep } from 'node:path';
import type { RecordVerdict } from '#machines/vocabulary';
import { toSingleLine } from '#protocol/fields';
import { toCanonicalPath } from '../canonical-path.ts';
import type { ConversationAdapter, ConversationSummary } from '../conversation-adapter.ts';
import { takeCaller } from './hooks.ts';
import { listOwnerProcesses } from './process-registry.ts';
import { isSubagentCall } from './subagent-calls.ts';
import { findTranscriptFiles, getClaudeHome } from './transcript-files.ts';
import { listRecentTranscripts } from './transcript-list.ts';
import { readTranscriptMetadata, type TranscriptMetadata } from './transcript-metadata.ts';

/** In UTF-16 code units. A list shows one line of it. */
const MAX_TITLE_LENGTH = 200;

/** How many transcripts `list` reads concurrently. */
const READ_BATCH_SIZE = 32;

async function readConversation(
  home: string,
  id: string,
): Promise<TranscriptMetadata | Exclude<RecordVerdict, 'valid'>> {
  const results = await Promise.all((await findTranscriptFiles(home, id)).map(readTranscriptMetadata));
  // Unreadable files are ignored if another is readable, so that one corrupt file does not block the Conversation.
  const transcripts = results.filter((result) => typeof result === 'object');
  const [first] = transcripts;
  if (!first) return results.includes('unreadable') ? 'unreadable' : 'missing';
  const agrees = (other: TranscriptMetadata) =>
    other.id === id && other.directory === first.directory && other.isPrimary === first.isPrimary;
  if (!transcripts.every(agrees)) return 'ambiguous';
  return first.isPrimary ? first : 'notPrimary';
}

function getTitle({ name, firstPrompt = '' }: TranscriptMetadata): string | null {
  const [firstLine = ''] = firstPrompt.split('\n', 1);
  return toSingleLine((name ?? firstLine).slice(0, MAX_TITLE_LENGTH).toWellFormed()) || null;
}

export const claudeConversation: ConversationAdapter = {
  homeVariable: 'CLAUDE_CONFIG_DIR',
  resumeCommand: 'claude --resume',
  getHome: getClaudeHome,

  /**
   * The MCP server keeps its environment after `/clear` and serves subagents too, so the hook's record decides. A shell
   * command's environment has the current id.
   */
  async identifyCaller({ toolUseId, idVariables }, sessionDirectory, home) {
    const caller = toolUseId === undefined ? undefined : await takeCaller(sessionDirectory, toolUseId);
    if (caller?.agent_id !== undefined) return `subagent-${caller.agent_id}`;
    if (caller) return caller.session_id;
    const id = idVariables?.CLAUDE_CODE_SESSION_ID;
    return home && id && toolUseId && (await isSubagentCall(home, id, toolUseId)) ? `subagent-${toolUseId}` : id;
  },

  listOwnerProcesses,

  /** `/cd` keeps the id, and `--resume` then continues in the directory of the new process. So both directories match. */
  async checkRecord({ home, id, cwd }) {
    const transcript = await readConversation(home, id);
    if (typeof transcript === 'string') return transcript;
    const directories = await Promise.all([transcript.initialDirectory, transcript.directory].map(toCanonicalPath));
    return directories.includes(await toCanonicalPath(cwd)) ? 'valid' : 'wrongProject';
  },

  async findDirectory({ home, id }) {
    const transcript = await readConversation(home, id);
    return typeof transcript === 'string' ? undefined : transcript.directory;
  },

  async list({ home, directory, limit }) {
    const files = await listRecentTranscripts(home, directory);
    const summaries: ConversationSummary[] = [];
    for (let index = 0; index < files.length && summaries.length < limit; index += READ_BATCH_SIZE) {
      const batch = files.slice(index, index + READ_BATCH_SIZE).map(async (file) => {
        const transcript = await readTranscriptMetadata(file);
        if (typeof transcript === 'string' || transcript.id !== file.id || !transcript.isPrimary) return [];
        if (transcript.isExecutor || !`${transcript.directory}${sep}`.startsWith(`${directory}${sep}`)) return [];
        return {
          id: file.id,
          title: getTitle(transcript),
          updatedAt: file.modifiedAt,
          directory: transcript.directory,
        };
      });
      summaries.push(...(await Promise.all(batch)).flat());
    }
    return summaries.slice(0, limit);
  },
};
