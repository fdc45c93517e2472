/** The earlier Conversations of a directory, from which the user chooses one. */
import { existsSync } from 'node:fs';
import { join, sep } from 'node:path';
import type { ConversationQuery, ListedConversation } from '#protocol/conversations';
import { toSingleLine } from '#protocol/fields';
import { MAX_TITLE_LENGTH } from '#protocol/limits';
import type { Project } from '#protocol/project';
import type { Agent } from '../agents/catalog.ts';
import type { ConversationSummary } from '../agents/conversation-adapter.ts';
import type { TaskRepository } from '../database/task-repository.ts';
import { getPathInside } from '../git/paths.ts';
import { definePlugin } from '../http/plugin.ts';
import { holdsRepository, listVacantPaths, resolveMovedPath } from '../projects/former-paths.ts';
import type { ProjectService } from '../projects/service.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { SettingsService } from '../settings/service.ts';

interface Dependencies {
  runtime: Runtime;
  tasks: TaskRepository;
  projects: ProjectService;
  settings: SettingsService;
}

/** A Conversation that Tandem started without a request has its role as its first prompt. */
function toTitle(text: string | null): string | null {
  if (!text || text.startsWith('[Tandem]')) return null;
  const [firstLine = ''] = text.trim().split('\n', 1);
  return toSingleLine(firstLine.slice(0, MAX_TITLE_LENGTH).toWellFormed()) || null;
}

/** False for a directory that is gone or in a nested repository, where no Task of `root` can start. */
const isUsableDirectory = (root: string, segments: string[]) =>
  existsSync(join(root, ...segments)) &&
  !segments.some((_, index) => holdsRepository(join(root, ...segments.slice(0, index + 1))));

async function readSummaries(agents: Agent[], env: Record<string, string>, directories: string[], limit: number) {
  const summaries = new Map<string, ConversationSummary & { agent: string }>();
  const searchedHomes = new Set<string>();
  for (const { name, adapter, env: agentEnv } of agents) {
    for (const directory of directories) {
      const home = adapter.conversation?.getHome({ ...env, ...agentEnv }, directory);
      const key = JSON.stringify([adapter.label, home, directory]);
      if (home === undefined || searchedHomes.has(key)) continue;
      searchedHomes.add(key);
      for (const summary of (await adapter.conversation?.list({ home, directory, limit })) ?? [])
        summaries.getOrInsert(summary.id, { ...summary, agent: name });
    }
  }
  return [...summaries.values()].sort((a, b) => b.updatedAt - a.updatedAt);
}

async function listConversations(
  { runtime, tasks, projects, settings }: Dependencies,
  project: Project,
  { subdirectory = '', task, agent, limit }: ConversationQuery,
): Promise<ListedConversation[]> {
  const root = task ? runtime.resolve(task).metadata.cwd : project.path;
  const roots = [root, ...(root === project.path ? listVacantPaths(project) : [])];
  const agents = agent ? [settings.getAgent(agent)] : settings.listPlanners();
  const directories = roots.map((path) => join(path, subdirectory, '.'));
  const summaries = await readSummaries(agents, await projects.getEnvironment(project.id), directories, limit);

  return summaries
    .flatMap((summary) => {
      const directory = resolveMovedPath(project, summary.directory);
      const segments = getPathInside(root, directory)?.split(sep).filter(Boolean);
      if (!segments || !isUsableDirectory(root, segments)) return [];
      const taskId = tasks.findConversationHolder(summary.id) ?? null;
      const taskTitle = (taskId && runtime.find(taskId)?.metadata.title) ?? null;
      const location = { directory, subdirectory: segments.join('/') || null };
      return { ...summary, ...location, title: toTitle(summary.title) ?? taskTitle, taskId, taskTitle };
    })
    .slice(0, limit);
}

export const createConversationListPlugin = (dependencies: Dependencies) =>
  definePlugin({
    routes: {
      conversationList: async ({ id, ...query }) => ({
        conversations: await listConversations(dependencies, dependencies.projects.get(id), query),
      }),
    },
  });
