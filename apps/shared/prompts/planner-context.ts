/** Tells the planner the facts of its Task that it can't read from the repository. */
import type { Language } from '#machines/vocabulary';
import { formatInlineCode } from './markdown-code.ts';

export interface PlannerContext {
  /** The name of the executor's agent. */
  executor: string;
  executorGeneration: number;
  /** The command of the Project's check. */
  check: string | null;
  /** The base of the Task's worktree. Null for a Task without one. */
  base: string | null;
  /** The working directory, relative to the repository's root. Absent at the root. */
  subdirectory?: string;
}

/** A waiting call returns the context beside a full page of `changes`, and a CLI truncates a longer result. */
const MAX_CHECK_LENGTH = 200;

interface ContextTemplates {
  heading: string;
  executor(name: string): string;
  replacedExecutor(name: string): string;
  check(command: string): string;
  noCheck: string;
  base(name: string): string;
  noBase: string;
  subdirectory(path: string, root: string): string;
  imported: string;
}

const templates: Record<Language, ContextTemplates> = {
  en: {
    heading: 'Context:',
    executor: (name) => `The executor is ${name}.`,
    replacedExecutor: (name) =>
      `The executor was replaced by a fresh session of ${name}, which has none of its predecessor's conversation.`,
    check: (command) =>
      `Tandem runs the Project's check, ${command}, after each report of done, and gives you the result.`,
    noCheck: 'The Project has no check, so Tandem runs no tests.',
    base: (name) => `This directory is a worktree of the Task's own, and its base is ${name}.`,
    noBase: "This directory is the user's own checkout, and may hold their changes.",
    subdirectory: (path, root) =>
      `This directory is ${path} in the repository, whose root is ${root}. The work may cover the whole repository. Paths in Tandem's diffs and comments are relative to the root.`,
    imported:
      'This conversation was imported from coordinate-agents. The role that you were given there and its helper commands no longer apply: use only the tandem tools and their role.',
  },
  'zh-CN': {
    heading: '背景：',
    executor: (name) => `执行者是 ${name}。`,
    replacedExecutor: (name) => `执行者已换成 ${name} 的新会话，它没有前任的任何对话内容。`,
    check: (command) => `每次报告完成后，Tandem 会运行项目检查 ${command}，并把结果交给你。`,
    noCheck: '项目没有设置检查，Tandem 不会运行任何测试。',
    base: (name) => `当前目录是本任务专用的工作树，其基准是 ${name}。`,
    noBase: '当前目录是用户自己的检出目录，其中可能有用户的改动。',
    subdirectory: (path, root) =>
      `当前目录是仓库中的 ${path}，仓库根目录是 ${root}。工作可以涉及整个仓库。Tandem 的差异和评论中的路径都相对于根目录。`,
    imported:
      '这段对话是从 coordinate-agents 导入的。你在那里得到的角色及其辅助命令不再适用：只使用 tandem 工具及其角色说明。',
  },
};

export interface ContextOptions {
  /** What the planner was last told. Facts that have not changed since are omitted. */
  previous?: PlannerContext;
  /** Before the first round, a fresh Session of the same agent is no different from its predecessor. */
  hasRounds?: boolean;
  /** The Conversation has the role of the tool that it was imported from. */
  isImported?: boolean;
}

const truncateCommand = (command: string) =>
  command.length > MAX_CHECK_LENGTH ? `${command.slice(0, MAX_CHECK_LENGTH).toWellFormed()}…` : command;

/** For both agents. Undefined at the root. */
export const formatSubdirectoryNote = (language: Language, subdirectory: string | undefined): string | undefined =>
  subdirectory &&
  templates[language].subdirectory(
    formatInlineCode(subdirectory),
    formatInlineCode(subdirectory.replace(/[^/]+/g, '..')),
  );

/** Returns one paragraph, or undefined if nothing has changed. */
export function formatPlannerContext(
  language: Language,
  { executor, executorGeneration, check, base, subdirectory }: PlannerContext,
  { previous, hasRounds = false, isImported = false }: ContextOptions = {},
): string | undefined {
  const template = templates[language];
  const isReplaced =
    previous?.executor !== executor || (hasRounds && previous.executorGeneration !== executorGeneration);
  const sentences = [
    isImported && template.imported,
    isReplaced && template[previous ? 'replacedExecutor' : 'executor'](formatInlineCode(executor)),
    previous?.check !== check &&
      (check === null ? template.noCheck : template.check(formatInlineCode(truncateCommand(check)))),
    previous?.base !== base && (base === null ? template.noBase : template.base(formatInlineCode(base))),
    previous?.subdirectory !== subdirectory && formatSubdirectoryNote(language, subdirectory),
  ].filter(Boolean);
  return sentences.length > 0 ? [template.heading, ...sentences].join(' ') : undefined;
}
