import { Option, type Command } from 'commander';
import { MAX_PAGE_SIZE } from '#protocol/limits';
import { createNumberParser, createTimeoutOption, withExamples } from '../arguments.ts';
import { api, resolveProject } from '../connection.ts';
import { createMachineOption, printMissingMachines } from '../machine-option.ts';
import { sanitizeText, printResult } from '../output.ts';
import { formatUnreachable } from '../phase-text.ts';
import { formatTimelineEvent, printTask, printTasks, formatBlocker } from '../task-text.ts';
import { printUnapprovedInstruction } from './task-exchange.ts';
import { printWarnings } from '../warnings.ts';

type PageFetcher<Item> = (request: {
  before?: number;
  limit: number;
}) => Promise<{ items: Item[]; next: number | null }>;

/** Fetches up to `limit` items, newest first. Prints a notice to stderr if more exist. */
async function collectPages<Item>(page: PageFetcher<Item>, limit = Infinity): Promise<Item[]> {
  const items: Item[] = [];
  let before: number | null | undefined;
  while (before !== null && items.length < limit) {
    const response = await page({ before, limit: Math.min(MAX_PAGE_SIZE, Math.ceil(limit - items.length)) });
    items.push(...response.items);
    before = response.next;
  }
  if (before !== null) console.error(`These are the newest ${items.length}. --limit shows more.`);
  return items;
}

const createLimitOption = (defaultLimit: number) =>
  new Option('--limit <number>', 'how many to show, the newest first')
    .argParser(createNumberParser(1, Infinity))
    .default(defaultLimit);

interface ListOptions {
  project?: string;
  machine?: string;
  search?: string;
  archived?: boolean;
  limit: number;
}

export function addTaskReaders(task: Command): void {
  task
    .command('list')
    .description('list Tasks; ! marks one that needs you')
    .option('--project <dir>', "only this Project's")
    .addOption(createMachineOption())
    .option('--search <text>', 'only those whose title holds the text, or whose id or Conversation starts with it')
    .option('--archived', 'list the archived ones')
    .addOption(createLimitOption(100))
    .action(async ({ project: directory, machine, search, archived, limit }: ListOptions) => {
      const project = directory === undefined ? undefined : (await resolveProject(directory, machine)).id;
      const show = archived ? 'archived' : 'unarchived';
      const missingMachines = new Set<string>();
      const tasks = await collectPages(async (page) => {
        const response = await api('workspaceTaskList', { ...page, machine, project, search, show });
        for (const name of response.missingMachines ?? []) missingMachines.add(name);
        return response;
      }, limit);
      printTasks(
        tasks,
        search || archived ? 'No Task matches.' : 'There are no Tasks yet. Start one with `tandem task new`.',
      );
      printMissingMachines([...missingMachines]);
      await printWarnings();
    });

  task
    .command('show <id>')
    .description('show a Task')
    .action(async (id: string) => {
      const shown = await api('workspaceTaskGet', { id });
      if (shown.unreachable) return printTask(shown);
      if (shown.pullRequest?.state === 'open') Object.assign(shown, await api('pullRequestRefresh', { id }));
      printTask(shown);
      await printUnapprovedInstruction(shown);
      await printWarnings();
    });

  task
    .command('why <id>')
    .description('say what a Task waits for, since when, and what helps')
    .action(async (id: string) => {
      const shown = await api('workspaceTaskGet', { id });
      const { why, concerns, state, slots, conversation, unreachable } = shown;
      const evidence = { state, slots, conversation, concerns };
      printResult(
        { ...why, evidence, unreachable },
        () => formatUnreachable(shown) || [why, ...concerns.slice(1)].map(formatBlocker).join('\n\n'),
      );
      await printWarnings();
    });

  task
    .command('timeline <id>')
    .description("show a Task's history, oldest first")
    .addOption(createLimitOption(1000))
    .addOption(new Option('--markdown', 'only its rounds, for a pull request').conflicts('limit'))
    .action(async (id: string, { limit, markdown }: { limit: number; markdown?: boolean }) => {
      if (markdown) {
        const { text } = await api('workspaceTaskMarkdown', { id });
        return printResult({ text }, () => sanitizeText(text.trimEnd()));
      }
      const events = (await collectPages((page) => api('workspaceTaskTimeline', { ...page, id }), limit)).reverse();
      printResult(events, () => events.map(formatTimelineEvent).join('\n'));
    });

  withExamples(
    task.command('wait <id>'),
    'tandem task wait 3fa --for READY --timeout 30',
    'tandem task wait 3fa --for finished',
  )
    .description('wait for a state, then show the Task')
    .requiredOption('--for <state>', "finished, waiting, blocked, limited, a Task's state, a round's status, or bound")
    .addOption(createTimeoutOption())
    .action(async (id: string, options: { for: string; timeout?: number }) => {
      const { waitForTask } = await import('../wait.ts');
      printTask(await waitForTask(id, options.for, options.timeout));
    });
}
