import type { ConversationAdapter } from '../conversation-adapter.ts';
import { listConversations } from './list.ts';
import { checkRecord, findByPrefix, findDirectory, getCodexHome } from './rollouts.ts';
import { parseThreadPrefix } from './screens.ts';

export const codexConversation: ConversationAdapter = {
  homeVariable: 'CODEX_HOME',
  resumeCommand: 'codex resume',
  getHome: getCodexHome,
  parseTitle: parseThreadPrefix,
  logEvents: {
    idAttribute: 'conversation.id',
    causeByEventName: { 'codex.conversation_starts': 'start', 'codex.user_prompt': 'prompt' },
  },
  // An MCP call has the id in its metadata, and a shell command in its environment.
  identifyCaller: ({ thread, idVariables }) => thread ?? idVariables?.CODEX_THREAD_ID,
  findByPrefix,
  checkRecord,
  findDirectory,
  list: listConversations,
};
