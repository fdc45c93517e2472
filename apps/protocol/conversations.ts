import * as z from 'zod';
import { NormalizedKeyword, PageQuery, Path, Time } from './fields.ts';

const ConversationQuery = z.object({
  subdirectory: Path.optional().describe('Lists only those of this directory and below, relative to the root.'),
  task: NormalizedKeyword.optional().describe("Lists those of this Task's working tree, which can be a worktree."),
  agent: NormalizedKeyword.optional().describe('By default, every agent that can plan.'),
  limit: PageQuery.shape.limit,
});
export type ConversationQuery = z.infer<typeof ConversationQuery>;

const ListedConversation = z.object({
  id: z.string(),
  agent: z.string(),
  title: z.string().nullable(),
  updatedAt: Time,
  taskId: z.string().nullable().describe('The Task that holds it.'),
  taskTitle: z.string().nullable(),
  directory: z.string().describe('Where a Task on it starts.'),
  subdirectory: z.string().nullable(),
});
export type ListedConversation = z.infer<typeof ListedConversation>;

export const conversationOperations = {
  conversationList: {
    summary: "The planners' unarchived Conversations in a Project, most recently updated first",
    input: ConversationQuery,
    output: z.object({ conversations: z.array(ListedConversation) }),
  },
};
