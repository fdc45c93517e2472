import { realpathSync } from 'node:fs';
import { relative } from 'node:path';
import type { Command } from 'commander';
import type { ListedConversation } from '#protocol/conversations';
import { MAX_PAGE_SIZE } from '#protocol/limits';
import { resolveUserPath } from '#shared/node/paths';
import { createNumberParser, withExamples } from '../arguments.ts';
import { api } from '../connection.ts';
import { openProject } from '../environment.ts';
import { applyStyle, formatElapsedTime, formatTable, printResult, sanitizeText } from '../output.ts';
import { withServer } from '../start.ts';

function formatConversations(conversations: ListedConversation[]): string {
  const rows = conversations.map(({ id, agent, updatedAt, taskId, subdirectory, title }) =>
    [id, agent, formatElapsedTime(updatedAt), taskId ?? '-', subdirectory ?? '.', title ?? ''].map(sanitizeText),
  );
  const header = ['ID', 'AGENT', 'AGE', 'TASK', 'DIRECTORY', 'TITLE'].map((name) => applyStyle('dim', name));
  return `${formatTable([header, ...rows])}\n\nGo on with one: tandem task new --conversation ID`;
}

export function addConversationsCommand(program: Command): void {
  withExamples(program.command('conversations [dir]'), 'tandem conversations packages/app --agent codex')
    .description("list the planners' earlier Conversations in a directory and below it")
    .option('--agent <agent>', 'only those of this planner')
    .option('--limit <count>', 'how many, most recently updated first', createNumberParser(1, MAX_PAGE_SIZE), 50)
    .action((rawDirectory: string | undefined, options: { agent?: string; limit: number }) =>
      withServer(async () => {
        const { id, path } = await openProject(rawDirectory ?? '.');
        const directory = realpathSync(resolveUserPath(rawDirectory ?? '.'));
        const subdirectory = relative(path, directory) || undefined;
        const { conversations } = await api('conversationList', { id, subdirectory, ...options });
        printResult(conversations, () =>
          conversations.length > 0
            ? formatConversations(conversations)
            : sanitizeText(`No Conversation was recorded in ${directory}.`),
        );
      }),
    );
}
