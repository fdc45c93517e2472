import type { Language } from '#machines/vocabulary';
import { quotePathIfNeeded } from '../diff/patch.ts';
import { formatCodeBlock, formatInlineCode } from './markdown-code.ts';

/** The executor finds any others with `git status`. */
const MAX_LISTED_PATHS = 100;

const templates: Record<Language, (base: string, files: string) => string> = {
  en: (base, files) =>
    `The user asks you to resolve the conflicts with the base branch ${base}. Its merge is in progress in the working tree, and these files conflict:\n\n${files}\n\nDispatch a round that keeps the intent of both sides, removes every conflict marker and verifies the result, then review it as usual. In a marker, the first side is this branch with its uncommitted work, and the second is the base. \`git status\` lists every conflict. A binary or Git LFS file, or one that a side deleted, can't be merged by its text: have one version chosen and staged with \`git add\` or \`git rm\`, and ask the user if the choice is not clear. Tell the executor not to abort the merge or commit: the user's Commit concludes it.`,
  'zh-CN': (base, files) =>
    `用户请你解决与基础分支 ${base} 的冲突。它的合并正在工作区中进行，以下文件有冲突：\n\n${files}\n\n请派发一轮：保留双方的意图，去掉所有冲突标记并验证结果，然后照常审查。标记中的第一部分是本分支及其未提交的改动，第二部分是基础分支。\`git status\` 会列出所有冲突。二进制文件、Git LFS 文件或被一方删除的文件无法按文本合并：请选定一个版本并用 \`git add\` 或 \`git rm\` 暂存，难以取舍时询问用户。请告诉执行者不要中止合并，也不要提交：用户的“提交”会完成合并。`,
};

/** Asks the planner to have the conflicts of a merge in progress resolved. */
export function buildResolveRequest(language: Language, base: string, paths: string[]): string {
  const files = formatCodeBlock(paths.slice(0, MAX_LISTED_PATHS).map(quotePathIfNeeded).join('\n'));
  return `[Tandem] ${templates[language](formatInlineCode(base), files)}`;
}
