/** The prompts about a round's questions, answers and edited instruction. */
import type { Initiator, Language } from '#machines/vocabulary';
import { formatCodeBlock } from './markdown-code.ts';
import type { ToolAccess } from './prompts.ts';

interface ExchangeTemplates {
  askHint: Record<ToolAccess, (round: string) => string>;
  plannerAnswer(round: string, question: number): string;
  userAnswer(round: string, question: number): string;
  afterAnswer(round: string, reportCommand: string): string;
  instructionEdited: string;
}

const templates: Record<Language, ExchangeTemplates> = {
  en: {
    askHint: {
      mcp: (round) => `call the tandem tool \`ask\` with round "${round}" and your question`,
      shell: (round) => `run \`workspace-message ask --round ${round}\` with your question on standard input`,
    },
    plannerAnswer: (round, question) => `The planner answered your question ${question} on ${round}:`,
    userAnswer: (round, question) =>
      `The user answered your question ${question} on ${round}. This overrides any earlier answer to it:`,
    afterAnswer: (round, reportCommand) => `Go on with ${round}, and finish it with \`${reportCommand}\` as before.`,
    instructionEdited:
      'The user edited your instruction before it was sent. `changes` has the text that was sent: review against that.',
  },
  'zh-CN': {
    askHint: {
      mcp: (round) => `调用 tandem 工具 \`ask\`，round 填 "${round}"，并附上问题`,
      shell: (round) => `运行 \`workspace-message ask --round ${round}\`，问题从标准输入传入`,
    },
    plannerAnswer: (round, question) => `规划者回答了你就 ${round} 提出的第 ${question} 个问题：`,
    userAnswer: (round, question) => `用户回答了你就 ${round} 提出的第 ${question} 个问题。此回答优先于之前的回答：`,
    afterAnswer: (round, reportCommand) => `请继续 ${round}，完成后照常用 \`${reportCommand}\` 报告。`,
    instructionEdited: '用户在发送前修改了你的指令。`changes` 中有实际发送的文本：请按它审查。',
  },
};

export const formatAskHint = (language: Language, round: string, access: ToolAccess): string =>
  templates[language].askHint[access](round);

/** `text` is fenced, so that no line of the planner's answer reads as Tandem's or the user's. */
export function buildAnswerPrompt(
  language: Language,
  { round, question = 1, by, text }: { round: string; question?: number; by?: Initiator; text: string },
  access: ToolAccess,
): string {
  const template = templates[language];
  const heading = template[by === 'user' ? 'userAnswer' : 'plannerAnswer'](round, question);
  const reportCommand = access === 'mcp' ? 'report' : 'workspace-message report';
  return `[Tandem] ${heading}\n\n${formatCodeBlock(text.trim())}\n\n[Tandem] ${template.afterAnswer(round, reportCommand)}`;
}

export const appendEditNotice = (language: Language, notice: string): string =>
  `${notice} ${templates[language].instructionEdited}`;
